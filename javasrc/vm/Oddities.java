import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.function.DoubleUnaryOperator;

/** Corners of the life cycle that take a class which javac would not write, or a loader which few would. */
public class Oddities {
    private static final String OBJECT = "java/lang/Object";
    private static volatile boolean isFinalized;

    public static void main(String[] arguments) throws Exception {
        innerClasses();
        arrayAsNestHost();
        wholeVerifyError();
        reflectionAsksOnce();
        reflectionMeetsAbstractMethod();
        new HenAndEgg().loadFromBothEnds();
        unconstructedObject();
        strictMath();
    }

    private static void innerClasses() {
        for (int version : new int[] {48, 52}) {
            for (String oddity : new String[] {"none", "own member", "cycle elsewhere", "listed again"}) {
                Assembled c = new Assembled(version, "Loop", OBJECT);
                int name = c.text("Loop");
                int[] second = switch (oddity) {
                    case "own member" -> new int[] {c.type("Loop"), c.type("Loop"), name, 1};
                    case "cycle elsewhere" -> new int[] {c.type("Other"), c.type("Other"), name, 1};
                    case "listed again" -> new int[] {c.self, 0, name, 1};
                    default -> new int[] {c.type("Other"), 0, name, 1};
                };
                c.attribute("InnerClasses", 2, c.self, 0, name, 9, second[0], second[1], second[2], second[3]);
                Class<?> loop = new Assembled.Loader().define(c);
                System.out.println(oddity + ": " + loop.getModifiers() + " " + loop.getDeclaredClasses().length);
            }
        }
    }

    private static void arrayAsNestHost() throws ReflectiveOperationException {
        for (String host : new String[] {"[LHost;", "[I", "[Ljava/lang/String;"}) {
            Assembled.Loader loader = new Assembled.Loader();
            loader.define(new Assembled(55, "Host", OBJECT).declare(Assembled.PRIVATE | Assembled.STATIC, "f", "()V", 0xb1));
            Assembled guest = new Assembled(55, "Guest", OBJECT);
            int f = guest.method("Host", "f", "()V");
            guest.declare(Assembled.PUBLIC | Assembled.STATIC, "go", "()V", 0xb8, f >> 8, f, 0xb1);
            try {
                loader.define(guest.attribute("NestHost", guest.type(host))).getMethod("go").invoke(null);
            } catch (InvocationTargetException thrown) {
                System.out.println(thrown.getCause().getMessage().replaceAll("@\\w+", ""));
            }
        }
    }

    private static void wholeVerifyError() {
        Assembled bad = new Assembled(52, "Bad", OBJECT).declare(Assembled.STATIC, "f", "()LBad;", 0x03, 0xb0);
        try {
            new Assembled.Loader().define(bad).getMethods();
        } catch (VerifyError error) {
            System.out.println(error.getMessage());
        }
    }

    /** JDK 17 generates an accessor after 15 calls, and resolves its references as the method's own loader has. */
    private static void reflectionAsksOnce() throws ReflectiveOperationException {
        ClassLoader loader = new Assembled.Loader() {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!name.equals("Plugin")) {
                    return super.loadClass(name, resolve);
                }
                System.out.println("asked for " + name);
                return define(new Assembled(52, name, OBJECT).declare(Assembled.PUBLIC | Assembled.STATIC, "f", "()V", 0xb1));
            }
        };
        Method method = Class.forName("Plugin", true, loader).getMethod("f");
        for (int call = 0; call < 40; call++) {
            method.invoke(null);
        }
    }

    private static void reflectionMeetsAbstractMethod() throws ReflectiveOperationException {
        Class<?> lacking = new Assembled.Loader().define(new Assembled(52, "Lacking", "java/lang/Number"));
        try {
            Number.class.getMethod("intValue").invoke(lacking.getConstructor().newInstance());
        } catch (InvocationTargetException thrown) {
            // Method handles, which later JDKs use here, have several wordings.
            System.out.println(Runtime.version().feature() == 17 ? thrown.getCause() : thrown.getCause().getClass());
        }
    }

    /** Each class extends the other, and each thread holds the lock of one name as it comes to need the other. */
    private static final class HenAndEgg extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        private final CountDownLatch henWantsEgg = new CountDownLatch(1);
        private final CountDownLatch eggIsLocked = new CountDownLatch(1);

        void loadFromBothEnds() throws InterruptedException {
            Thread other = new Thread(() -> load("Hen"));
            other.start();
            henWantsEgg.await();
            load("Egg");
            other.join();
        }

        private void load(String name) {
            try {
                Class.forName(name, false, this);
            } catch (ClassNotFoundException | LinkageError thrown) {
                System.out.println(thrown.getClass());
            }
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("Egg") && henWantsEgg.getCount() > 0) {
                henWantsEgg.countDown();
                try {
                    eggIsLocked.await();
                } catch (InterruptedException interrupted) {
                    throw new ClassNotFoundException(name, interrupted);
                }
            }
            synchronized (getClassLoadingLock(name)) {
                if (name.equals("Egg")) {
                    eggIsLocked.countDown();
                }
                byte[] bytes = new Assembled(52, name, name.equals("Hen") ? "Egg" : "Hen").bytes();
                return defineClass(name, bytes, 0, bytes.length);
            }
        }
    }

    private static final class Unconstructed {
        Unconstructed(String text) {
            this(Integer.parseInt(text));
        }

        Unconstructed(int number) {}

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            isFinalized = true;
        }
    }

    /** An object is finalizable only once the constructor of Object has run on it (JLS 12.6.1). */
    @SuppressWarnings("removal")
    private static void unconstructedObject() {
        try {
            new Unconstructed("no number");
        } catch (NumberFormatException expected) {
            System.gc();
            System.runFinalization();
            System.out.println("finalized: " + isFinalized);
        }
    }

    private static void strictMath() {
        DoubleUnaryOperator[] functions = {StrictMath::sin, StrictMath::log, StrictMath::log10, StrictMath::cosh};
        for (DoubleUnaryOperator function : functions) {
            Random random = new Random(1);
            long digest = 0;
            for (int i = 0; i < 2000; i++) {
                digest = digest * 31 + Double.doubleToLongBits(function.applyAsDouble(random.nextDouble() * 3));
            }
            System.out.println(digest);
        }
    }
}
