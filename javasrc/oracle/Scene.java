package classproof.oracle;

import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** The loaders of one case, and what the JVM has asked them for since the last answer. */
final class Scene {
    /** The threads that wait for an initialiser, and the classes whose initialisers have come to their end. */
    final List<FutureTask<String>> rivals = new ArrayList<>();
    final Set<Class<?>> endedInitialisers = ConcurrentHashMap.newKeySet();

    private final Map<String, Integer> bootstrapCalls = new HashMap<>();
    private final List<ClassLoader> loaders = new ArrayList<>();
    private final List<Integer> askedLoaders = new ArrayList<>();
    private final List<String> askedNames = new ArrayList<>();

    ClassLoader loader(int index) {
        return loaders.get(index);
    }

    List<CaseLoader> caseLoaders() {
        List<CaseLoader> described = new ArrayList<>();
        for (ClassLoader loader : loaders) {
            described.add((CaseLoader) loader);
        }
        return described;
    }

    /** The number of this call of a bootstrap method, from 1. */
    int countCall(String name) {
        return bootstrapCalls.merge(name, 1, Integer::sum);
    }

    void add(ClassLoader loader) {
        loaders.add(loader);
    }

    void readLoader(Wire wire, Library library) throws IOException {
        String name = wire.readText();
        URL[] urls = Library.readUrls(wire);
        int code = wire.readInt();
        ClassLoader parent = code == 0 ? null : code == 1 ? CaseLoader.PLATFORM : loader(code - 2);
        CaseLoader loader = new CaseLoader(this, loaders.size(), name, urls, parent);
        loader.childFirst = wire.readFlag();
        loader.library = wire.readFlag() ? library : null;
        readNames(wire, loader.containerPackages);
        readNames(wire, loader.applicationPackages);
        for (int left = wire.readInt(); left > 0; left--) {
            String imported = wire.readName();
            loader.imports.putIfAbsent(imported, new ArrayList<Integer>());
            loader.imports.get(imported).add(wire.readInt());
        }
        readClasses(wire, loader.classes);
        loaders.add(loader);
    }

    private static void readNames(Wire wire, List<String> names) throws IOException {
        for (int left = wire.readInt(); left > 0; left--) {
            names.add(wire.readName());
        }
    }

    static void readClasses(Wire wire, Map<String, byte[]> classes) throws IOException {
        for (int left = wire.readInt(); left > 0; left--) {
            classes.putIfAbsent(wire.readName(), wire.readBytes());
        }
    }

    void noteRequest(int loader, String name) {
        askedLoaders.add(loader);
        askedNames.add(name);
    }

    /** A generated program's packages have names of one letter. */
    List<String> requestsInShortPackages() {
        List<String> requests = new ArrayList<>();
        for (int i = 0; i < askedNames.size(); i++) {
            if (askedNames.get(i).indexOf('.') == 1) {
                requests.add(askedLoaders.get(i) + ":" + askedNames.get(i));
            }
        }
        return requests;
    }

    void writeRequests(Wire wire) throws IOException {
        wire.writeInt(askedNames.size());
        for (int i = 0; i < askedNames.size(); i++) {
            wire.writeInt(askedLoaders.get(i));
            wire.writeText(askedNames.get(i).replace('.', '/'));
        }
        askedLoaders.clear();
        askedNames.clear();
    }
}
