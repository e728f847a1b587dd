import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.Arrays;

/** Chains and recursions that are long enough to exhaust a VM which follows them on its own stack. */
public class Depths {
    static final int PUBLIC_CLASS = 0x21;
    static final int PUBLIC_INTERFACE = 0x601;

    /** Defines classes that have no members. */
    static class Definer extends ClassLoader {
        Definer(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(int access, String name, String superclass, String... interfaces) throws IOException {
            var bytes = new ByteArrayOutputStream();
            var file = new DataOutputStream(bytes);
            file.writeInt(0xCAFEBABE);
            file.writeInt(52);
            file.writeShort(2 * (2 + interfaces.length) + 1);
            for (int type = 0; type < 2 + interfaces.length; type++) {
                file.writeByte(1);
                file.writeUTF(type == 0 ? name : type == 1 ? superclass : interfaces[type - 2]);
                file.writeByte(7);
                file.writeShort(2 * type + 1);
            }
            for (int value : new int[] {access, 2, 4, interfaces.length}) {
                file.writeShort(value);
            }
            for (int type = 0; type < interfaces.length; type++) {
                file.writeShort(6 + 2 * type);
            }
            file.write(new byte[6]);
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        }
    }

    /** Defines the classes from the top down, so that loading needs no recursion. */
    static Class<?> deepClass(int depth) throws IOException {
        var loader = new Definer(null);
        Class<?> last = Object.class;
        for (int level = 0; level < depth; level++) {
            last = loader.define(PUBLIC_CLASS, "C" + level, last.getName().replace('.', '/'));
        }
        return last;
    }

    static Class<?> deepInterface(int depth) throws IOException {
        var loader = new Definer(null);
        loader.define(PUBLIC_INTERFACE, "I0", "java/lang/Object");
        for (int level = 1; level < depth; level++) {
            loader.define(PUBLIC_INTERFACE, "I" + level, "java/lang/Object", "I" + (level - 1));
        }
        return loader.define(PUBLIC_CLASS, "C", "java/lang/Object", "I" + (depth - 1));
    }

    /** Links and initialises a class, and makes the VM search all its supertypes. */
    static void use(Class<?> type) throws ReflectiveOperationException {
        Class.forName(type.getName(), true, type.getClassLoader());
        Show.print(Runnable.class.isAssignableFrom(type));
        attempt(() -> MethodHandles.lookup().findStaticGetter(type, "absent", int.class));
        attempt(() -> MethodHandles.lookup().findVirtual(type, "absent", MethodType.methodType(void.class)));
    }

    /** A loader that defines each class only when its subclass asks for it. */
    static ClassLoader endlessHierarchy() {
        return new Definer(null) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                try {
                    return define(PUBLIC_CLASS, name, "C" + (Integer.parseInt(name.substring(1)) + 1));
                } catch (IOException error) {
                    throw new ClassNotFoundException(name, error);
                }
            }
        };
    }

    static void loaders() throws IOException {
        Definer last = null;
        for (int count = 0; count < 20_000; count++) {
            last = new Definer(last);
        }
        Definer youngest = last;
        attempt(() -> youngest.loadClass("Absent"));
        attempt(() -> youngest.define(PUBLIC_CLASS, "C", "java/lang/Object"));
    }

    static void walk() {
        StackWalker.getInstance().walk(frames -> {
            walk();
            return null;
        });
    }

    public static void reflect() throws ReflectiveOperationException {
        Depths.class.getMethod("reflect").invoke(null);
    }

    public static class Constructed {
        public Constructed() throws ReflectiveOperationException {
            Constructed.class.getConstructor().newInstance();
        }
    }

    static MethodHandle self;

    static void callHandle() throws Throwable {
        self.invokeWithArguments();
    }

    static void handles() throws ReflectiveOperationException {
        self = MethodHandles.lookup().findStatic(Depths.class, "callHandle", MethodType.methodType(void.class));
        attempt(Depths::callHandle);
        MethodHandle chain = MethodHandles.identity(int.class);
        for (int count = 0; count < 100_000; count++) {
            chain = MethodHandles.filterReturnValue(chain, MethodHandles.identity(int.class));
        }
        MethodHandle whole = chain;
        attempt(() -> whole.invoke(1));
    }

    static void proxy() {
        Object proxy = Proxy.newProxyInstance(
                null, new Class<?>[] {Runnable.class}, (target, method, arguments) -> method.invoke(target));
        ((Runnable) proxy).run();
    }

    /** Its initialiser starts that of another copy of itself. */
    public static class Nested {
        static {
            try (var file = Nested.class.getResourceAsStream("Depths$Nested.class")) {
                Class.forName("Depths$Nested", true, new Copier(file.readAllBytes()));
            } catch (IOException | ClassNotFoundException error) {
                throw new AssertionError(error);
            }
        }
    }

    public static final class Copier extends ClassLoader {
        public Copier(byte[] bytes) {
            defineClass(null, bytes, 0, bytes.length);
        }
    }

    static void arrays() {
        int[] lengths = new int[255];
        Arrays.fill(lengths, 1);
        Object deepest = Array.newInstance(Object.class, lengths);
        Show.print(deepest instanceof Cloneable[][][]);
        attempt(() -> Array.newInstance(deepest.getClass(), 1));
        attempt(() -> Array.newInstance(int.class, new int[100_000]));
        attempt(() -> Class.forName("[".repeat(60_000) + "I"));
        int[] negative = new int[100_000];
        negative[negative.length - 1] = -1;
        attempt(() -> Array.newInstance(int.class, negative));
    }

    static void collector() {
        Object chain = null;
        for (int count = 0; count < 200_000; count++) {
            chain = new Object[] {new SoftReference<>(chain)};
        }
        System.gc();
        Show.print(chain != null);
    }

    /** Each class is in a loader of its own, whose parent has the superclass. */
    static void unloading() throws IOException {
        Class<?> last = new Definer(null).define(PUBLIC_CLASS, "C0", "java/lang/Object");
        var first = new WeakReference<>(last);
        for (int level = 1; level < 3_000; level++) {
            last = new Definer(last.getClassLoader()).define(PUBLIC_CLASS, "C" + level, last.getName());
        }
        last = null;
        System.gc();
        Show.print(first.get());
    }

    /** Prints the class of the innermost cause of a failure. */
    static void attempt(Show.Statement statement) {
        try {
            statement.execute();
            Show.print("returned");
        } catch (Throwable thrown) {
            while (thrown.getCause() != null) {
                thrown = thrown.getCause();
            }
            Show.print(thrown.getClass());
        }
    }

    public static void main(String[] args) {
        attempt(switch (args[0]) {
            case "loaders" -> Depths::loaders;
            case "classes" -> () -> use(deepClass(Integer.parseInt(args[1])));
            case "interfaces" -> () -> use(deepInterface(Integer.parseInt(args[1])));
            case "loading" -> () -> endlessHierarchy().loadClass("C0");
            case "walker" -> Depths::walk;
            case "reflection" -> Depths::reflect;
            case "constructors" -> Constructed::new;
            case "handles" -> Depths::handles;
            case "proxy" -> Depths::proxy;
            case "initialisers" -> Nested::new;
            case "arrays" -> Depths::arrays;
            case "collector" -> Depths::collector;
            case "unloading" -> Depths::unloading;
            default -> throw new IllegalArgumentException(args[0]);
        });
    }
}
