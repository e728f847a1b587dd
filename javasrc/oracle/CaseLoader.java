package classproof.oracle;

import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A loader that classproof described. It notes each class that the JVM asks it for. */
final class CaseLoader extends NamedLoader {
    /** The extension loader on JDK 8. */
    static final ClassLoader PLATFORM = getSystemClassLoader().getParent();

    /** The platform loader's answers, with null for a class that it lacks. They never change. */
    private static final Map<String, Class<?>> PLATFORM_CLASSES = new HashMap<>();

    final Map<String, byte[]> classes = new HashMap<>();
    /** The indices of the loaders that each imported package comes from, in the order in which they are tried. */
    final Map<String, List<Integer>> imports = new HashMap<>();
    /** In a servlet container, the prefixes of the names that are left to the parent, and the exceptions. */
    final List<String> containerPackages = new ArrayList<>();
    final List<String> applicationPackages = new ArrayList<>();
    /** What it does, once, in place of searching for a class. */
    final Map<String, Answer> nextAnswers = new HashMap<>();
    final Scene scene;
    boolean childFirst;
    Library library;

    private final int index;
    private final ClassLoader parent;
    private final boolean hasUrls;

    interface Answer {
        Class<?> give() throws ClassNotFoundException;
    }

    /** A null {@code parent} stands for the boot loader. */
    CaseLoader(Scene scene, int index, String name, URL[] urls, ClassLoader parent) {
        super(name, urls, parent);
        this.scene = scene;
        this.index = index;
        this.parent = parent;
        hasUrls = urls.length > 0;
    }

    /** Only the JVM calls this; loaders delegate through {@link #search}. */
    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        scene.noteRequest(index, name);
        if (name.startsWith("classproof.oracle.") && name.endsWith("Kit")) {
            return Class.forName(name);
        }
        Answer answer = nextAnswers.remove(name);
        return answer != null ? answer.give() : require(search(name), name);
    }

    Class<?> defineAs(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    Class<?> recorded(String name) {
        return findLoadedClass(name);
    }

    /** Defines this loader's own class, whether or not it has one of that name. */
    Class<?> define(String name) throws ClassNotFoundException {
        return require(defineOwn(name), name);
    }

    private static Class<?> require(Class<?> found, String name) throws ClassNotFoundException {
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        return found;
    }

    private Class<?> search(String name) {
        Class<?> found = findLoadedClass(name);
        if (found != null) {
            return found;
        }
        List<Integer> exporters = imports.get(name.substring(0, Math.max(name.lastIndexOf('.'), 0)));
        if (exporters != null) {
            for (int i = 0; found == null && i < exporters.size(); i++) {
                ClassLoader from = scene.loader(exporters.get(i));
                found = from instanceof CaseLoader ? ((CaseLoader) from).export(name) : ask(from, name);
            }
            return found;
        }
        boolean ownFirst = childFirst && (containerPackages.isEmpty() || !belongsToContainer(name));
        found = ownFirst ? defineOwn(name) : searchParent(name);
        if (found != null) {
            return found;
        }
        return ownFirst ? searchParent(name) : defineOwn(name);
    }

    private boolean belongsToContainer(String name) {
        return platformClass(name) != null || isIn(containerPackages, name) && !isIn(applicationPackages, name);
    }

    private static boolean isIn(List<String> prefixes, String name) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private Class<?> export(String name) {
        Class<?> found = findLoadedClass(name);
        return found != null ? found : defineOwn(name);
    }

    private Class<?> defineOwn(String name) {
        byte[] bytes = classes.get(name);
        if (bytes == null && library != null) {
            bytes = library.find(name);
        }
        if (bytes != null) {
            return defineAs(name, bytes);
        }
        try {
            return hasUrls ? findClass(name) : null;
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    private Class<?> searchParent(String name) {
        if (parent instanceof CaseLoader) {
            return ((CaseLoader) parent).search(name);
        }
        return parent == PLATFORM ? platformClass(name) : ask(parent, name);
    }

    private static Class<?> platformClass(String name) {
        if (!PLATFORM_CLASSES.containsKey(name)) {
            PLATFORM_CLASSES.put(name, ask(PLATFORM, name));
        }
        return PLATFORM_CLASSES.get(name);
    }

    private static Class<?> ask(ClassLoader loader, String name) {
        try {
            return loader == null ? Class.forName(name, false, null) : loader.loadClass(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }
}
