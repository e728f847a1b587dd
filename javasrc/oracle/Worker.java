package classproof.oracle;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Follows the scripts of src/oracle/script.rs until its input ends. It runs no code of the classes that it gets. */
public final class Worker {
    private static final int READY = 0xCAFEBABE;

    private static final int SET_LIBRARY = 1;
    private static final int NEW_SCENE = 2;
    private static final int ADD_LOADER = 3;
    private static final int DEFINE = 4;
    private static final int LOAD = 5;
    private static final int LINK = 6;

    private static final int ACCEPTED = 0;
    private static final int LOAD_FAILED = 1;
    private static final int LINK_FAILED = 2;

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
                    step(tag, scene.loader(wire.readInt()), wire.readText());
                    break;
                default:
                    throw new IOException("unknown request " + tag);
            }
        }
    }

    private void step(int action, CaseLoader loader, String internalName) throws IOException {
        String name = internalName.replace('/', '.');
        int status = LOAD_FAILED;
        Throwable thrown = null;
        try {
            Class<?> loaded = action == DEFINE ? loader.define(name) : Class.forName(name, false, loader);
            status = LINK_FAILED;
            if (action == LINK) {
                linker.link(loaded);
            }
        } catch (ClassNotFoundException absent) {
            // What a reference to the class would get.
            thrown = new NoClassDefFoundError(internalName);
        } catch (Throwable failure) {
            thrown = failure;
        }
        answer(status, thrown);
    }

    /** Each answer is sent at once, so that the first one missing tells where the JVM died. */
    private void answer(int status, Throwable thrown) throws IOException {
        wire.writeInt(thrown == null ? ACCEPTED : status);
        if (thrown != null) {
            String message = thrown.getMessage() == null ? "" : thrown.getMessage();
            wire.writeText(thrown.getClass().getName());
            // JDK 8 calls a loader by its class.
            wire.writeText(message.replace("classproof/oracle/CaseLoader", "java/net/URLClassLoader"));
        }
        scene.writeRequests(wire);
        wire.flush();
    }
}
