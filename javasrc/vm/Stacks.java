import java.util.Arrays;
import java.util.function.Supplier;

/** Stack traces and walks. */
public class Stacks {
    static Object descend(int depth, Supplier<Object> bottom) {
        return depth == 0 ? bottom.get() : descend(depth - 1, bottom);
    }

    static Class<?> caller() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    static class Failing {
        static final int VALUE = Integer.parseInt("none");
    }

    public static void main(String[] args) {
        Show.print(descend(2, () -> new Exception().getStackTrace()));
        Show.print(descend(1, () -> Thread.currentThread().getStackTrace()));
        Show.print(descend(2000, () -> new Exception().getStackTrace().length));
        Show.print(descend(100, () -> StackWalker.getInstance().walk(frames -> frames.count())));
        var walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        Show.print(descend(1, () -> walker.walk(frames -> frames.map(frame -> Arrays.asList(
                frame, frame.getDeclaringClass(), frame.getMethodName(), frame.getMethodType(), frame.getByteCodeIndex()))
                .toList())));
        Show.print(caller());
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                Show.print(Failing.VALUE);
            } catch (LinkageError error) {
                error.printStackTrace(System.out);
            }
        }
    }
}
