package classproof.oracle;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The loaders of one case, and what the JVM has asked them for since the last answer. */
final class Scene {
    private final List<CaseLoader> loaders = new ArrayList<>();
    private final List<Integer> askedLoaders = new ArrayList<>();
    private final List<String> askedNames = new ArrayList<>();

    CaseLoader loader(int index) {
        return loaders.get(index);
    }

    void readLoader(Wire wire, Library library) throws IOException {
        String name = wire.readText();
        int parent = wire.readInt();
        boolean childFirst = wire.readFlag();
        CaseLoader loader = new CaseLoader(this, loaders.size(), name, parent < 0 ? null : loader(parent), childFirst);
        loader.library = wire.readFlag() ? library : null;
        for (int left = wire.readInt(); left > 0; left--) {
            loader.imports.putIfAbsent(wire.readName(), wire.readInt());
        }
        readClasses(wire, loader.classes);
        loaders.add(loader);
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
