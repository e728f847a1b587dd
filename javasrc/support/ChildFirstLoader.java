/** Looks in its folder before it asks its parent. */
public class ChildFirstLoader extends FolderLoader {
    public ChildFirstLoader(String folder) {
        super(folder);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null) {
            return known;
        }
        try {
            return findClass(name);
        } catch (ClassNotFoundException notHere) {
            return super.loadClass(name, resolve);
        }
    }
}
