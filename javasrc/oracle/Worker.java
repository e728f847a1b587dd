package classproof.oracle;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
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

    private static final int ACCEPTED = 0;
    private static final int LOAD_FAILED = 1;
    private static final int LINK_FAILED = 2;
    private static final int RUN_FAILED = 3;
    private static final int RETURNED = 4;

    private final Wire wire = new Wire();
    private final Linker linker = new Linker();
    private Library library;
    private Scene scene;

    private Worker() throws ReflectiveOperationException {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        new Worker().serve();
    }

    private void serve() throws IOException {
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
                case DEFINE:
                case LOAD:
                case LINK:
                case RUN:
                    step(tag, scene.loader(wire.readInt()), wire.readText());
                    break;
                default:
                    throw new IOException("unknown request " + tag);
            }
        }
    }

    private void step(int action, CaseLoader loader, String internalName) throws IOException {
        String name = internalName.replace('/', '.');
        int failure = LOAD_FAILED;
        Throwable thrown = null;
        String returned = null;
        try {
            Class<?> loaded = action == DEFINE ? loader.define(name) : Class.forName(name, false, loader);
            failure = LINK_FAILED;
            if (action == LINK || action == RUN) {
                linker.link(loaded);
            }
            failure = RUN_FAILED;
            if (action == RUN) {
                returned = String.valueOf(loaded.getMethod("run").invoke(null));
            }
        } catch (ClassNotFoundException absent) {
            // What a reference to the class would get.
            thrown = new NoClassDefFoundError(internalName);
        } catch (InvocationTargetException wrapper) {
            thrown = wrapper.getCause();
        } catch (Throwable other) {
            thrown = other;
        }

        wire.writeInt(thrown != null ? failure : returned != null ? RETURNED : ACCEPTED);
        if (thrown != null) {
            wire.writeThrown(thrown, failure == RUN_FAILED);
        } else if (returned != null) {
            wire.writeText(returned);
        }
        scene.writeRequests(wire);
        // Each answer is sent at once, so that the first one missing tells where the JVM died.
        wire.flush();
    }
}
