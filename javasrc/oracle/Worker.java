package classproof.oracle;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Follows the scripts of src/oracle/script.rs until its input ends. Only RUN runs any code. */
public final class Worker {
    private static final int READY = 0xCAFEBABE;

    private static final int SET_LIBRARY = 1;
    private static final int NEW_SCENE = 2;
    private static final int ADD_LOADER = 3;
    private static final int DEFINE = 4;
    private static final int LOAD = 5;
    private static final int LINK = 6;
    private static final int RUN = 7;
    private static final int ADD_APPLICATION_LOADER = 8;
    private static final int RESOLVE = 9;
    private static final int DESCRIBE_ARCHIVES = 10;

    private static final int ACCEPTED = 0;
    private static final int LOAD_FAILED = 1;
    private static final int LINK_FAILED = 2;
    private static final int RUN_FAILED = 3;
    private static final int RETURNED = 4;
    private static final int RESOLVED = 5;

    private final Wire wire = new Wire();
    private final Linker linker = new Linker();
    private Resolver resolver;
    private Library library;
    private Scene scene;

    private Worker() throws ReflectiveOperationException {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        new Worker().serve();
    }

    private void serve() throws IOException, ReflectiveOperationException {
        wire.writeInt(READY);
        wire.flush();
        for (int tag; (tag = wire.readTag()) >= 0; ) {
            switch (tag) {
                case SET_LIBRARY:
                    Map<String, byte[]> classes = new HashMap<>();
                    Scene.readClasses(wire, classes);
                    library = new Library(classes, Library.readUrls(wire));
                    break;
                case NEW_SCENE:
                    scene = new Scene();
                    break;
                case ADD_LOADER:
                    scene.readLoader(wire, library);
                    break;
                case ADD_APPLICATION_LOADER:
                    scene.add(ClassLoader.getSystemClassLoader());
                    resolver = new Resolver(linker);
                    break;
                case DEFINE:
                case LOAD:
                case LINK:
                case RUN:
                case RESOLVE:
                    step(tag, scene.loader(wire.readInt()), wire.readText());
                    break;
                case DESCRIBE_ARCHIVES:
                    String account = Archives.describe(wire);
                    wire.writeInt(RETURNED);
                    wire.writeText(account);
                    // No loader of a scene was asked for anything.
                    wire.writeInt(0);
                    wire.flush();
                    break;
                default:
                    throw new IOException("unknown request " + tag);
            }
        }
    }

    private void step(int action, ClassLoader loader, String internalName) throws IOException {
        Probe[][] references = action == RESOLVE ? Probe.readAll(wire) : null;
        String name = internalName.replace('/', '.');
        int failure = LOAD_FAILED;
        try {
            Class<?> loaded = action == DEFINE ? ((CaseLoader) loader).define(name) : Class.forName(name, false, loader);
            failure = LINK_FAILED;
            if (action != DEFINE && action != LOAD) {
                linker.link(loaded);
            }
            failure = RUN_FAILED;
            if (action == RUN) {
                String returned = String.valueOf(Linker.call(loaded.getMethod("run"), null));
                wire.writeInt(RETURNED);
                wire.writeText(returned);
            } else if (action == RESOLVE) {
                wire.writeInt(RESOLVED);
                resolver.answer(loaded, references, wire);
            } else {
                wire.writeInt(ACCEPTED);
            }
        } catch (Throwable thrown) {
            // A reference to an absent class gets the error, not the loader's exception.
            boolean isAbsent = failure == LOAD_FAILED && thrown instanceof ClassNotFoundException;
            wire.writeInt(failure);
            wire.writeThrown(isAbsent ? new NoClassDefFoundError(internalName) : thrown, failure == RUN_FAILED);
        }
        scene.writeRequests(wire);
        // Each answer is sent at once, so that the first one missing tells where the JVM died.
        wire.flush();
    }
}
