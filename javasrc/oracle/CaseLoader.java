package classproof.oracle;

import java.net.URL;
import java.util.HashMap;
import java.util.Map;

/** A loader that classproof described. It notes each class that the JVM asks it for. */
final class CaseLoader extends NamedLoader {
    /** The extension loader on JDK 8. */
    private static final ClassLoader PLATFORM = getSystemClassLoader().getParent();

    /** The platform loader's answers, with null for a class that it lacks. They never change. */
    private static final Map<String, Class<?>> PLATFORM_CLASSES = new HashMap<>();

    final Map<String, byte[]> classes = new HashMap<>();
    /** The index of the loader that each imported package comes from. */
    final Map<String, Integer> imports = new HashMap<>();
    Library library;

    private final Scene scene;
    private final int index;
    private final CaseLoader parent;
    private final boolean childFirst;

    /** A null {@code parent} stands for the platform loader. */
    CaseLoader(Scene scene, int index, String name, CaseLoader parent, boolean childFirst) {
        super(name, new URL[0], parent == null ? PLATFORM : parent);
        this.scene = scene;
        this.index = index;
        this.parent = parent;
        this.childFirst = childFirst;
    }

    /** Only the JVM calls this; loaders delegate through {@link #search}. */
    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        scene.noteRequest(index, name);
        return require(search(name), name);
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
        Integer exporter = imports.get(name.substring(0, Math.max(name.lastIndexOf('.'), 0)));
        if (exporter != null) {
            return scene.loader(exporter).export(name);
        }
        found = childFirst ? defineOwn(name) : searchParent(name);
        if (found != null) {
            return found;
        }
        return childFirst ? searchParent(name) : defineOwn(name);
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
        return bytes == null ? null : defineClass(name, bytes, 0, bytes.length);
    }

    private Class<?> searchParent(String name) {
        if (parent != null) {
            return parent.search(name);
        }
        if (!PLATFORM_CLASSES.containsKey(name)) {
            try {
                PLATFORM_CLASSES.put(name, PLATFORM.loadClass(name));
            } catch (ClassNotFoundException absent) {
                PLATFORM_CLASSES.put(name, null);
            }
        }
        return PLATFORM_CLASSES.get(name);
    }
}
