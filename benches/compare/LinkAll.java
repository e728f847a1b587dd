package classproof.oracle;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** What `classproof verify` does, on HotSpot: loads and links every class of some jars, on all cores. */
public final class LinkAll {
    private LinkAll() {}

    public static void main(String[] jars) throws Exception {
        URL[] urls = new URL[jars.length];
        Set<String> unique = new LinkedHashSet<>();
        for (int i = 0; i < jars.length; i++) {
            urls[i] = new File(jars[i]).toURI().toURL();
            try (JarFile jar = new JarFile(jars[i], false)) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    String path = entry.getName();
                    if (path.endsWith(".class") && !path.startsWith("META-INF/") && !path.endsWith("module-info.class")) {
                        unique.add(path.substring(0, path.length() - ".class".length()).replace('/', '.'));
                    }
                }
            }
        }
        ClassLoader loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
        Task task = new Task(new ArrayList<>(unique), loader);
        List<Thread> helpers = new ArrayList<>();
        for (int i = 1; i < Runtime.getRuntime().availableProcessors(); i++) {
            helpers.add(new Thread(task));
            helpers.get(i - 1).start();
        }
        task.run();
        for (Thread helper : helpers) {
            helper.join();
        }
        System.out.println(task.rejected.get());
        Runtime.getRuntime().halt(0);
    }

    /** A class rather than a lambda, whose bootstrapping would count against HotSpot. */
    private static final class Task implements Runnable {
        private static final int BATCH = 64;

        final AtomicInteger rejected = new AtomicInteger();
        private final AtomicInteger next = new AtomicInteger();
        private final Linker linker = new Linker();
        private final List<String> names;
        private final ClassLoader loader;

        Task(List<String> names, ClassLoader loader) throws ReflectiveOperationException {
            this.names = names;
            this.loader = loader;
        }

        @Override
        public void run() {
            for (int start; (start = next.getAndAdd(BATCH)) < names.size(); ) {
                for (String name : names.subList(start, Math.min(start + BATCH, names.size()))) {
                    try {
                        linker.link(Class.forName(name, false, loader));
                    } catch (Throwable refusal) {
                        rejected.incrementAndGet();
                    }
                }
            }
        }
    }
}
