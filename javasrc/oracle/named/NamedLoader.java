package classproof.oracle;

import java.net.URL;
import java.net.URLClassLoader;

/** A loader whose name appears in the JVM's messages. */
abstract class NamedLoader extends URLClassLoader {
    NamedLoader(String name, URL[] urls, ClassLoader parent) {
        super(name, urls, parent);
    }
}
