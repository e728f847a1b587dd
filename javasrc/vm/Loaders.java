import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;

/** Odd names, loaders that fail, hidden classes, and a module that is defined twice. */
public class Loaders {
    private static int secret;

    public static class Wanted {
        public static void call() {}
    }

    public static class Extends extends Wanted implements Runnable {
        public void run() {}
    }

    public static class Calls implements Runnable {
        public void run() {
            Wanted.call();
        }
    }

    public static class Refers implements Runnable {
        public void run() {
            Runnable call = Wanted::call;
            call.run();
        }
    }

    public static class Pries implements Runnable {
        public void run() {
            secret++;
        }
    }

    public static class Casts implements Runnable {
        public void run() {
            Show.print((String) (Object) this);
        }
    }

    static class Unusual extends LinkageError {
        private static final long serialVersionUID = 1;
    }

    /** Defines one class, and answers for {@link Wanted} as it is told. */
    static class Single extends ClassLoader {
        String own = "";
        Callable<Class<?>> wanted;

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals(own)) {
                Show.print("defining", name);
                return define(name, read(name));
            }
            try {
                return name.equals("Loaders$Wanted") ? wanted.call() : super.loadClass(name, resolve);
            } catch (ClassNotFoundException | RuntimeException passed) {
                throw passed;
            } catch (Exception other) {
                throw new AssertionError(other);
            }
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public static void main(String[] args) {
        for (String name : List.of("a.", ".a", "a..b", "[La.;", "x".repeat(70_000), "[L" + "x".repeat(65_533) + ";")) {
            Show.value(() -> Class.forName(name, false, new Single()));
        }
        Show.value(() -> new Single().define("x".repeat(70_000), read("Loaders$Wanted")));

        for (String user : List.of("Loaders$Extends", "Loaders$Calls", "Loaders$Refers")) {
            failTwice(user, new LinkageError());
            failTwice(user, new LinkageError("with a cause", new IOException("cause")));
            failTwice(user, new ExceptionInInitializerError(new Error("cause")));
            failTwice(user, new Unusual());
        }
        var loader = new Single();
        loader.own = "Loaders$Extends";
        loader.wanted = () -> Class.forName(loader.own, false, loader);
        Show.value(() -> loader.loadClass(loader.own));

        for (String name : List.of("Loaders$Pries", "Loaders$Casts")) {
            Show.effect(() -> run(MethodHandles.lookup().defineHiddenClass(read(name), true).lookupClass()));
        }

        var module = new ModuleReference(ModuleDescriptor.newModule("twice").build(), null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        };
        var finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) {
                return name.equals("twice") ? Optional.of(module) : Optional.empty();
            }

            public Set<ModuleReference> findAll() {
                return Set.of(module);
            }
        };
        var resolved = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), List.of("twice"));
        for (int attempt = 0; attempt < 2; attempt++) {
            Show.effect(() -> ModuleLayer.boot().defineModules(resolved, name -> loader));
        }
    }

    static void failTwice(String user, Error error) {
        var loader = new Single();
        loader.own = user;
        loader.wanted = () -> {
            throw error;
        };
        for (int attempt = 0; attempt < 2; attempt++) {
            Show.effect(() -> run(Class.forName(user, true, loader)));
        }
    }

    static void run(Class<?> runnable) throws ReflectiveOperationException {
        ((Runnable) runnable.getConstructor().newInstance()).run();
    }

    static byte[] read(String name) {
        try (InputStream file = Loaders.class.getResourceAsStream(name + ".class")) {
            return file.readAllBytes();
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
