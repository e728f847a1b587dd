package classproof.oracle;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What JarFile and URLClassLoader make of some jars, in the words of src/diff/trial/archive/account.rs. */
final class Archives {
    /** It would warn of each attribute that a manifest repeats. */
    private static final Logger WARNINGS = Logger.getLogger("java.util.jar");

    private final StringBuilder account = new StringBuilder();

    private Archives() {}

    static String describe(Wire wire) throws IOException {
        WARNINGS.setLevel(Level.OFF);
        List<String> jars = readTexts(wire);
        URL[] classPath = Library.readUrls(wire);
        List<String> resources = readTexts(wire);
        List<String> classes = readTexts(wire);

        Archives archives = new Archives();
        for (String jar : jars) {
            archives.describeJar(new File(jar));
        }
        try (URLClassLoader loader = new URLClassLoader(classPath, null)) {
            archives.say("the class path", openAll(loader));
            for (String resource : resources) {
                archives.say("resource " + resource, has(loader, resource) ? "is there" : "is absent");
            }
            for (String name : classes) {
                archives.say("class " + name, load(loader, name.replace('/', '.')));
            }
        }
        return archives.account.toString();
    }

    private static List<String> readTexts(Wire wire) throws IOException {
        List<String> texts = new ArrayList<>();
        for (int left = wire.readInt(); left > 0; left--) {
            texts.add(wire.readText());
        }
        return texts;
    }

    private void say(String subject, String fact) {
        account.append(subject).append(" = ").append(fact).append('\n');
    }

    private void describeJar(File file) {
        String subject = "jar " + file.getPath();
        try (JarFile jar = new JarFile(file, true)) {
            say(subject, "opens with " + jar.size() + " entries");
            say("manifest " + file.getPath(), manifestOf(jar));
        } catch (IOException | RuntimeException refusal) {
            say(subject, "is refused");
        }
    }

    private static String manifestOf(JarFile jar) {
        try {
            Manifest manifest = jar.getManifest();
            if (manifest == null) {
                return "is absent";
            }
            StringBuilder text = new StringBuilder("has ").append(sorted(manifest.getMainAttributes()));
            for (Map.Entry<String, Attributes> section : new TreeMap<>(manifest.getEntries()).entrySet()) {
                text.append(' ').append(section.getKey()).append(sorted(section.getValue()));
            }
            return text.toString();
        } catch (IOException | RuntimeException fault) {
            return "is unreadable";
        }
    }

    private static Map<String, Object> sorted(Attributes attributes) {
        Map<String, Object> sorted = new TreeMap<>();
        for (Map.Entry<Object, Object> attribute : attributes.entrySet()) {
            sorted.put(attribute.getKey().toString().toLowerCase(Locale.ROOT), attribute.getValue());
        }
        return sorted;
    }

    /** A loader opens its URLs as it comes to them, and drops each for which it throws. */
    private static String openAll(URLClassLoader loader) {
        String outcome = "opens";
        while (true) {
            try {
                loader.findResource("absent");
                return outcome;
            } catch (RuntimeException thrown) {
                outcome = "throws";
            }
        }
    }

    private static boolean has(URLClassLoader loader, String resource) {
        try {
            return loader.findResource(resource) != null;
        } catch (IllegalArgumentException commentOfTheEntry) {
            return true;
        }
    }

    private static String load(ClassLoader loader, String name) {
        try {
            Class<?> loaded = Class.forName(name, false, loader);
            boolean isSealed = loaded.getPackage() != null && loaded.getPackage().isSealed();
            String mark = loaded.getDeclaredFields().length == 0 ? "" : loaded.getDeclaredFields()[0].getName();
            return (isSealed ? "loads sealed from " : "loads from ") + mark;
        } catch (ClassNotFoundException absent) {
            return absent.getCause() == null ? "is absent" : "is unreadable";
        } catch (RuntimeException unreadable) {
            return "is unreadable";
        } catch (LinkageError malformed) {
            return "is malformed";
        }
    }
}
