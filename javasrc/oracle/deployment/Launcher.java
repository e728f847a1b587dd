package classproof.deployment;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URLClassLoader;

/** Runs a generated program as {@code java} would, in a JVM that goes on to run the next. */
public final class Launcher {
    /** What the program has printed on its way out, or null while it has not exited. */
    private static String lastWords;
    private static ByteArrayOutputStream out;

    private Launcher() {}

    /**
     * Runs the main class in the loader of {@code anchor}. The result is empty if it works: it neither throws nor
     * exits, and prints nothing to standard error. Otherwise it is what was printed about the failure.
     */
    public static String launch(Class<?> anchor, String mainClass) throws IOException {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        out = new ByteArrayOutputStream();
        lastWords = null;
        System.setOut(new PrintStream(out));
        System.setErr(new PrintStream(err));
        try (URLClassLoader loader = (URLClassLoader) anchor.getClassLoader()) {
            Thread.currentThread().setContextClassLoader(loader);
            try {
                Class.forName(mainClass, false, loader).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            } catch (InvocationTargetException thrown) {
                thrown.getCause().printStackTrace();
            } catch (ReflectiveOperationException | LinkageError refused) {
                refused.printStackTrace();
            }
        }
        return lastWords != null ? lastWords : err.toString();
    }

    /** Takes the place of {@code System.exit}. It returns, but nothing that follows changes the result. */
    public static void exit(int status) {
        if (lastWords == null) {
            lastWords = out + "exit status " + status;
        }
    }
}
