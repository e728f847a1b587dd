import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/** Loads and drops as many loaders as the argument says, then prints the process's peak memory in kilobytes. */
public class Churn {
    public static class Plugin implements IntSupplier {
        static final int[] TABLE = new int[100];

        @Override
        public int getAsInt() {
            IntSupplier lambda = () -> TABLE.length;
            return lambda.getAsInt();
        }
    }

    static final class Single extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        byte[] bytes;
        try (var stream = Churn.class.getResourceAsStream("Churn$Plugin.class")) {
            bytes = stream.readAllBytes();
        }
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            ((IntSupplier) new Single().define(bytes).getConstructor().newInstance()).getAsInt();
        }
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmHWM")) {
                System.out.println(line.replaceAll("\\D", ""));
            }
        }
    }
}
