import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A mapped file that shrinks, and grows again. */
public class Truncated {
    static final int SIZE = 1 << 20;

    static void attempt(Show.Statement access) {
        try {
            access.execute();
            // HotSpot throws a little after the access, when the thread next enters the VM.
            for (int turn = 0; turn < 10; turn++) {
                Thread.sleep(1);
            }
            Show.print("returned");
        } catch (Throwable thrown) {
            Show.print(thrown.getClass());
        }
    }

    public static void main(String[] args) throws Exception {
        Path path = Files.createTempFile("mapped", null);
        try (var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            buffer.put(0, (byte) 7);
            file.truncate(1);
            attempt(() -> buffer.get(SIZE / 2));
            attempt(() -> buffer.get(SIZE / 2));
            attempt(() -> buffer.putLong(SIZE / 2, 1));
            attempt(() -> buffer.get(0, new byte[SIZE]));
            attempt(() -> buffer.put(SIZE / 2, new byte[SIZE / 2]));
            Show.print(buffer.get(0));

            file.write(ByteBuffer.wrap(new byte[] {9}), SIZE - 1);
            Show.print(buffer.get(SIZE - 1));
            buffer.put(SIZE / 2, (byte) 5);
            Show.print(Files.readAllBytes(path)[SIZE / 2]);
        } finally {
            Files.delete(path);
        }
    }
}
