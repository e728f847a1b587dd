package classproof.oracle;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * A class path that outlives the loaders that read it. The JDK decides which file a name stands for, so manifest
 * Class-Path entries and multi-release jars apply. Sealing and signatures do not.
 */
final class Library {
    private final Map<String, byte[]> classes;
    private final URLClassLoader finder;
    private final Map<String, ZipFile> archives = new HashMap<>();

    /** The {@code classes} come before everything in {@code urls}. */
    Library(Map<String, byte[]> classes, URL[] urls) {
        this.classes = classes;
        finder = new URLClassLoader(urls, null);
    }

    static URL[] readUrls(Wire wire) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (int left = wire.readInt(); left > 0; left--) {
            urls.add(new File(wire.readText()).toURI().toURL());
        }
        return urls.toArray(new URL[0]);
    }

    /** The class file, or null. As in URLClassLoader, one that cannot be read counts as absent. */
    byte[] find(String name) {
        byte[] bytes = classes.get(name);
        URL url = bytes == null ? finder.findResource(name.replace('.', '/').concat(".class")) : null;
        if (url == null) {
            return bytes;
        }
        try (InputStream in = open(url.openConnection())) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                all.write(buffer, 0, count);
            }
            return all.toByteArray();
        } catch (IOException unreadable) {
            return null;
        }
    }

    private InputStream open(URLConnection connection) throws IOException {
        if (!(connection instanceof JarURLConnection)) {
            return connection.getInputStream();
        }
        // The connection's own stream would check signatures.
        JarURLConnection jar = (JarURLConnection) connection;
        URL file = jar.getJarFileURL();
        ZipFile archive = archives.get(file.getPath());
        if (archive == null) {
            archive = new ZipFile(URLDecoder.decode(file.getPath().replace("+", "%2B"), "UTF-8"));
            archives.put(file.getPath(), archive);
        }
        ZipEntry entry = archive.getEntry(jar.getEntryName());
        if (entry == null) {
            throw new IOException("no such entry");
        }
        return archive.getInputStream(entry);
    }
}
