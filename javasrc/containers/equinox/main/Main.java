import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CountDownLatch;
import java.util.jar.JarEntry;
import java.util.jar.JarInputStream;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;
import org.osgi.framework.wiring.FrameworkWiring;

/** Bundles wired by package to two versions of a library, and an update of one. */
public class Main {
    public static void main(String[] arguments) throws Exception {
        // The resolver's own threads would load classes in no fixed order.
        var settings = Map.of("org.osgi.framework.storage", "storage", "equinox.resolver.thread.count", "1");
        Framework framework =
                ServiceLoader.load(FrameworkFactory.class).findFirst().orElseThrow().newFramework(settings);
        framework.start();
        BundleContext context = framework.getBundleContext();
        Bundle one = context.installBundle("one", library("one", 1, "1.0"));
        context.installBundle("two", library("two", 2, "2.0"));
        Bundle old = context.installBundle("old", user("old", "[1,2)"));
        Bundle recent = context.installBundle("recent", user("recent", "[2,3)"));
        old.start();
        recent.start();
        System.out.println("same class: " + (old.loadClass("library.Library") == recent.loadClass("library.Library")));
        try {
            one.loadClass("user.Activator");
        } catch (ClassNotFoundException expected) {
            System.out.println("not imported: " + expected.getMessage());
        }
        one.update(library("one", 2, "1.1"));
        var refreshed = new CountDownLatch(1);
        framework.adapt(FrameworkWiring.class).refreshBundles(List.of(one), event -> refreshed.countDown());
        refreshed.await();
        framework.stop();
        framework.waitForStop(0);
    }

    static InputStream library(String name, int code, String version) throws IOException {
        return bundle("library-" + code, name, Map.of("Export-Package", "library;version=" + version));
    }

    static InputStream user(String name, String range) throws IOException {
        String imports = "org.osgi.framework,library;version=\"" + range + "\"";
        return bundle("user", name, Map.of("Import-Package", imports, "Bundle-Activator", "user.Activator"));
    }

    /** A copy of a jar with the headers of a bundle. */
    static InputStream bundle(String part, String name, Map<String, String> headers) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var in = new JarInputStream(Files.newInputStream(Path.of(System.getProperty("parts"), part + ".jar")))) {
            Manifest manifest = in.getManifest();
            manifest.getMainAttributes().putValue("Bundle-ManifestVersion", "2");
            manifest.getMainAttributes().putValue("Bundle-SymbolicName", name);
            headers.forEach(manifest.getMainAttributes()::putValue);
            try (var out = new JarOutputStream(bytes, manifest)) {
                for (JarEntry entry; (entry = in.getNextJarEntry()) != null; ) {
                    out.putNextEntry(new JarEntry(entry.getName()));
                    in.transferTo(out);
                }
            }
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }
}
