import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/** Keeps H2 and the application off the class path, so that the JDK finds them only through the context loader. */
public class Main {
    public static void main(String[] arguments) throws Exception {
        Path application = Path.of(System.getProperty("parts"), "application.jar");
        Path driver = Path.of(System.getProperty("jars"), "h2.jar");
        try (var loader = new URLClassLoader(new URL[] {application.toUri().toURL(), driver.toUri().toURL()})) {
            Thread.currentThread().setContextClassLoader(loader);
            ((Callable<?>) loader.loadClass("application.Application").getConstructor().newInstance()).call();
        }
    }
}
