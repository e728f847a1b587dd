import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.ObjectStreamClass;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** The streams and files of java.io. */
public class Streams {
    @SuppressWarnings("serial")
    static class Initialised implements Serializable {
        static {
            System.out.println("initialised");
        }
    }

    @SuppressWarnings("serial")
    static class Derived extends Initialised {}

    public static void main(String[] arguments) throws Exception {
        streams();
        randomAccess();
        files();
        Show.value("serial version", () -> ObjectStreamClass.lookup(Derived.class).getSerialVersionUID());
        Show.value("serial version", () -> ObjectStreamClass.lookup(Initialised.class).getSerialVersionUID());
    }

    static void streams() throws Exception {
        try (var out = new FileOutputStream("data")) {
            out.write("0123456789".getBytes());
            out.getFD().sync();
            Show.action("out of bounds", () -> out.write(new byte[2], 1, 2));
        }
        try (var out = new FileOutputStream("data", true)) {
            out.write('!');
            Show.value("appending position", () -> out.getChannel().position());
        }
        var in = new FileInputStream("data");
        Show.value("read", () -> in.read() + " " + in.skip(3) + " " + in.available() + " " + in.skip(-1));
        Show.value("rest", in::readAllBytes);
        Show.value("end", () -> in.read() + " " + in.read(new byte[0]) + " " + in.skip(5) + " " + in.available());
        Show.value("before the start", () -> in.skip(-100));
        in.close();
        Show.value("closed", in::read);
        Show.value("missing", () -> new FileInputStream("missing"));
        Show.value("folder", () -> new FileInputStream("."));
        Show.value("below a file", () -> new FileOutputStream("data/x"));
        Show.action("full", () -> new FileOutputStream("/dev/full").write(1));
    }

    static void randomAccess() throws Exception {
        try (var file = new RandomAccessFile("random", "rwd")) {
            file.seek(10);
            file.writeLong(42);
            Show.value("length", () -> file.length() + " " + file.getFilePointer());
            file.setLength(4);
            Show.value("cut", () -> file.length() + " " + file.getFilePointer() + " " + file.read());
            Show.action("negative", () -> file.setLength(-1));
        }
        Show.action("read only", () -> new RandomAccessFile("random", "r").write(1));
    }

    static void files() throws Exception {
        var file = new File("a/b/file");
        Show.value("no folder", file::createNewFile);
        Show.value("create", () -> file.getParentFile().mkdirs() + " " + file.createNewFile() + file.createNewFile());
        Show.value("kind", () -> file.isFile() + " " + file.isDirectory() + " " + file.getParentFile().isDirectory());
        Show.value("time", () -> file.setLastModified(1234567890123L) + " " + file.lastModified());
        Show.value("mode", () -> file.setExecutable(true, false) + " " + file.setReadOnly() + " " + file.canExecute());
        Show.value("bits", () -> Files.getAttribute(file.toPath(), "unix:mode"));
        Show.value("space", () -> file.getTotalSpace() >= file.getFreeSpace() && file.getUsableSpace() > 0);
        Files.createSymbolicLink(Path.of("link"), Path.of("a/b"));
        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        for (String path : new String[] {"link/../b/./file", "link/none/../x", "data/x/y", "loop", "loop/x",
                "/../.."}) {
            Show.value(path, () -> new File(path).getCanonicalPath());
        }
        Show.value("too long", () -> new File("x".repeat(300), "y").getCanonicalPath().length() > 300);
        Show.value("rename", () -> file.renameTo(new File("moved")) + " " + file.exists());
        Show.value("delete", () -> new File("a").delete() + " " + new File("a/b").delete() + " " + file.delete());
        Show.value("list", () -> Arrays.stream(new File(".").list()).sorted().toList() + " " + file.list());
        Show.value("temporary", () -> File.createTempFile("abc", null, new File(".")).delete());
    }
}
