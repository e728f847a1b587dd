import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;

/** The channels of files and pipes. */
public class FileChannels {
    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of("file");
        try (var file = FileChannel.open(path, CREATE, READ, WRITE)) {
            Show.value("gather", () -> file.write(new ByteBuffer[] {bytes("one "), bytes(""), bytes("two three")}));
            Show.value("at",
                    () -> file.write(bytes("TWO"), 4) + " " + file.position() + " " + file.truncate(10).size());
            Show.value("scatter", () -> file.position(1).read(new ByteBuffer[] {bytes("12"), bytes("345")}));
            Show.value("end", () -> file.read(bytes("x"), 10) + " " + file.position(99).read(bytes("x")));
            var mapped = file.map(FileChannel.MapMode.READ_WRITE, 2, 12).put((byte) 'E');
            file.map(FileChannel.MapMode.PRIVATE, 0, 4).put((byte) '?');
            Show.value("mapped", () -> ((java.nio.MappedByteBuffer) mapped).force().load().isLoaded());
            file.force(true);
            try (var lock = file.lock(0, 5, false)) {
                Show.value("lock", () -> lock.isValid() + " " + file.tryLock(5, 5, true).isShared());
                Show.value("overlap", file::tryLock);
            }
            transfers(file);
        }
        Show.value("contents", () -> Files.readAllBytes(path));
        try (var file = AsynchronousFileChannel.open(path)) {
            Show.value("asynchronous", () -> file.read(ByteBuffer.allocate(99), 1).get());
        }
        pipes();
    }

    static void transfers(FileChannel file) throws Exception {
        try (var copy = FileChannel.open(Path.of("copy"), CREATE, WRITE);
                var appending = FileChannel.open(Path.of("copy"), APPEND)) {
            Show.value("to", () -> file.transferTo(0, 3, copy) + " " + file.transferTo(4, 3, appending));
            Show.value("from", () -> copy.transferFrom(file.position(8), 6, 2) + " " + file.position());
        }
        Show.value("copied", () -> Files.readString(Path.of("copy")));
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        var written = Show.meanwhile(() -> pipe.sink().write(ByteBuffer.allocate(300_000)));
        ByteBuffer received = ByteBuffer.allocate(300_000);
        while (received.hasRemaining()) {
            pipe.source().read(received);
        }
        Show.value("more than a pipe holds", written::get);
        Show.value("empty", () -> pipe.source().configureBlocking(false) == null ? 0 : pipe.source().read(bytes("x")));
        pipe.source().configureBlocking(true);
        Thread reader = new Thread(() -> Show.value("interrupted", () -> pipe.source().read(bytes("x"))));
        reader.start();
        Thread.sleep(50);
        reader.interrupt();
        reader.join();
        Show.value("no reader", () -> pipe.sink().write(bytes("x")));
    }
}
