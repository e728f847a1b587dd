import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;

/** Shows the effect of the {@code -XX} flag that its argument names. */
public class Flagged {
    public static void main(String[] args) {
        switch (args[0]) {
            case "ShowCodeDetailsInExceptionMessages" -> nullPointer(null);
            case "MaxJavaStackTraceDepth", "StackTraceInThrowable" -> System.out.println(framesAtDepth(2000));
            case "ActiveProcessorCount" -> System.out.println(Runtime.getRuntime().availableProcessors());
            case "AutoBoxCacheMax" -> System.out.println(isShared(Integer.valueOf(500), Integer.valueOf(500)));
            case "MaxDirectMemorySize" -> allocate(() -> ByteBuffer.allocateDirect(2 << 20));
            case "ExitOnOutOfMemoryError" -> allocate(() -> System.out.println(new long[1 << 28].length));
            case "DisableExplicitGC" -> collect();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void nullPointer(String text) {
        try {
            text.length();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static int framesAtDepth(int depth) {
        return depth == 0 ? new Error().getStackTrace().length : framesAtDepth(depth - 1);
    }

    static boolean isShared(Object one, Object other) {
        return one == other;
    }

    static void allocate(Runnable tooMuch) {
        try {
            tooMuch.run();
        } catch (OutOfMemoryError e) {
            System.out.println("caught");
        }
    }

    static void collect() {
        WeakReference<Object> reference = new WeakReference<>(new Object());
        System.gc();
        System.out.println(reference.get() == null);
    }
}
