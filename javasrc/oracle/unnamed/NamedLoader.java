package classproof.oracle;

import java.net.URL;
import java.net.URLClassLoader;

/** Stands in for a named loader on JDK 8, where loaders have no names. */
abstract class NamedLoader extends URLClassLoader {
    NamedLoader(String name, URL[] urls, ClassLoader parent) {
        super(urls, parent);
    }
}
