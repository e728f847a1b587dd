import java.lang.ref.SoftReference;
import java.util.ArrayList;

/** Running out of stack and of heap, and going on afterwards. */
public class Exhaustion {
    static int depth;

    static void recurse() {
        depth++;
        recurse();
    }

    public static void reflect() throws ReflectiveOperationException {
        Exhaustion.class.getMethod("reflect").invoke(null);
    }

    static synchronized void locked() {
        locked();
    }

    static void attempt(Show.Statement statement) {
        try {
            statement.execute();
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) {
                thrown = thrown.getCause();
            }
            Show.print(thrown.getClass());
        }
    }

    public static void main(String[] args) {
        attempt(Exhaustion::recurse);
        Show.print(depth > 1_000);
        attempt(Exhaustion::reflect);
        attempt(Exhaustion::locked);
        Show.print(Thread.holdsLock(Exhaustion.class));
        attempt(() -> Class.forName("Endless", false, new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                return Class.forName(name + "1", false, this);
            }
        }));

        var soft = new SoftReference<>(new byte[1 << 20]);
        for (int size : new int[] {16, 1 << 10, 1 << 20}) {
            attempt(() -> {
                for (var hoard = new ArrayList<Object>(); ; ) {
                    hoard.add(new byte[size]);
                }
            });
        }
        Show.print(soft.get());
        long allocated = 0;
        for (int round = 0; round < 200; round++) {
            allocated += new byte[4 << 20].length;
        }
        Show.print(allocated);
    }
}
