import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A parent-first loader for the folder that it is named after. */
public class FolderLoader extends ClassLoader {
    public FolderLoader(String folder) {
        this(folder, getSystemClassLoader());
    }

    public FolderLoader(String folder, ClassLoader parent) {
        super(folder, parent);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        return define(name, read(name));
    }

    public byte[] read(String name) throws ClassNotFoundException {
        String path = String.join("/", getName(), name.replace('.', '/').concat(".class"));
        try (InputStream file = new FileInputStream(path)) {
            return file.readAllBytes();
        } catch (IOException absent) {
            throw new ClassNotFoundException(name);
        }
    }

    public Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** The class that the JVM has recorded under this name for this loader, or null. */
    public Class<?> recorded(String name) {
        return findLoadedClass(name);
    }

    public Object create(String name) throws ReflectiveOperationException {
        return loadClass(name).getConstructor().newInstance();
    }

    /** Creates a Runnable and runs it. */
    public void run(String name) throws ReflectiveOperationException {
        ((Runnable) create(name)).run();
    }
}
