import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.scan.StandardJarScanner;

/** Two web applications with different versions of a library, a JSP, and a redeployment. */
public class Main {
    static final Path PARTS = Path.of(System.getProperty("parts"));
    static final String HOST = "127.0.0.1";

    public static void main(String[] arguments) throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        var tomcat = new Tomcat();
        tomcat.setBaseDir(".");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", HOST);
        // With one worker, the order of loading is the same on every run.
        tomcat.getConnector().setProperty("minSpareThreads", "1");
        tomcat.getConnector().setProperty("maxThreads", "1");
        tomcat.getHost().setAutoDeploy(false);
        tomcat.getEngine().setBackgroundProcessorDelay(-1);
        deploy(tomcat, "/old", 1);
        deploy(tomcat, "/new", 2);
        tomcat.start();
        try {
            for (String page : new String[] {"/old/greeting", "/new/greeting", "/old/greeting", "/new/page.jsp"}) {
                get(tomcat, page);
            }
            WeakReference<ClassLoader> loader = upgrade(tomcat, "/old");
            get(tomcat, "/old/greeting");
            for (int attempt = 0; attempt < 20 && !loader.refersTo(null); attempt++) {
                System.gc();
                Thread.sleep(50);
            }
            System.out.println("old loader unloaded: " + loader.refersTo(null));
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    static void deploy(Tomcat tomcat, String name, int version) throws IOException {
        Path root = Path.of("webapps" + name).toAbsolutePath();
        Path libraries = Files.createDirectories(root.resolve("WEB-INF/lib"));
        Files.copy(PARTS.resolve("web.jar"), libraries.resolve("web.jar"));
        Files.copy(PARTS.resolve("library-" + version + ".jar"), libraries.resolve("library.jar"));
        Files.writeString(root.resolve("page.jsp"), "library <%= library.Library.version() %>, sum ${1 + 2}");
        ((StandardJarScanner) tomcat.addWebapp(name, root.toString()).getJarScanner()).setScanClassPath(false);
    }

    /** Gives the loader that the application had. */
    static WeakReference<ClassLoader> upgrade(Tomcat tomcat, String name) throws Exception {
        var context = (Context) tomcat.getHost().findChild(name);
        var loader = new WeakReference<>(context.getLoader().getClassLoader());
        Path library = Path.of("webapps" + name, "WEB-INF/lib/library.jar");
        Files.delete(library);
        Files.copy(PARTS.resolve("library-2.jar"), library);
        context.reload();
        return loader;
    }

    static void get(Tomcat tomcat, String page) throws Exception {
        var address = new URI("http", null, HOST, tomcat.getConnector().getLocalPort(), page, null, null);
        var connection = address.toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestProperty("Connection", "close");
        try (var body = connection.getInputStream()) {
            System.out.println(page + ": " + new String(body.readAllBytes()));
        }
    }
}
