package classproof.oracle;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A layer in which each of a program's two packages is a module. */
public final class ModuleKit {
    private static final List<String> PACKAGES = List.of("p", "q");

    private ModuleKit() {}

    /**
     * Runs the scripts of a class in a new layer, and again once the modules have been given all that they lacked.
     * The grants are words such as {@code q-reads}, {@code p-exports}, {@code p-confides} and {@code one-loader}.
     */
    public static String runInLayer(Lookup caller, String className, String grants) throws ReflectiveOperationException {
        Errand errand = new Errand(caller, className, grants);
        ModuleLayer.Controller controller = layer(errand);
        ModuleLayer layer = controller.layer();
        for (String name : PACKAGES) {
            Module module = layer.findModule(name).orElseThrow();
            Module kits = ModuleKit.class.getModule();
            controller.addReads(module, kits).addOpens(module, name, kits);
            // The first loader has the log.
            controller.addReads(module, errand.scene().loader(0).getUnnamedModule());
        }
        Class<?> type = Class.forName(className, false, layer.findLoader(className.substring(0, 1)));
        ReflectionKit.runScripts(type);
        for (String name : PACKAGES) {
            Module module = layer.findModule(name).orElseThrow();
            Module other = layer.findModule(other(name)).orElseThrow();
            controller.addReads(module, other).addExports(module, name, other);
        }
        return ReflectionKit.runScripts(type) + " in " + type.getModule();
    }

    private static String other(String name) {
        return name.equals("p") ? "q" : "p";
    }

    private static ModuleLayer.Controller layer(Errand errand) {
        Set<ModuleReference> modules = Set.of(new Described("p", errand), new Described("q", errand));
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return modules.stream().filter(module -> module.descriptor().name().equals(name)).findAny();
            }

            @Override
            public Set<ModuleReference> findAll() {
                return modules;
            }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), PACKAGES);
        List<ModuleLayer> parents = List.of(ModuleLayer.boot());
        return errand.detail().contains("one-loader")
                ? ModuleLayer.defineModulesWithOneLoader(configuration, parents, errand.caseLoader())
                : ModuleLayer.defineModulesWithManyLoaders(configuration, parents, errand.caseLoader());
    }

    private static ModuleDescriptor descriptor(String name, String grants) {
        ModuleDescriptor.Builder module = grants.contains(name + "-open")
                ? ModuleDescriptor.newOpenModule(name)
                : ModuleDescriptor.newModule(name);
        if (grants.contains(name + "-reads")) {
            module.requires(other(name));
        }
        if (grants.contains(name + "-exports")) {
            module.exports(name);
        } else if (grants.contains(name + "-confides")) {
            module.exports(name, Set.of(other(name)));
        } else if (grants.contains(name + "-snubs")) {
            module.exports(name, Set.of("java.sql"));
        }
        return module.packages(Set.of(name)).build();
    }

    /** A module whose classes are those of the scene. */
    private static final class Described extends ModuleReference implements ModuleReader {
        private final Errand errand;

        Described(String name, Errand errand) {
            super(ModuleKit.descriptor(name, errand.detail()), null);
            this.errand = errand;
        }

        @Override
        public ModuleReader open() {
            return this;
        }

        @Override
        public Optional<InputStream> open(String path) {
            String name = path.replace(".class", "").replace('/', '.');
            try {
                return Optional.of(new ByteArrayInputStream(new Errand(errand.caller(), name, "").bytes()));
            } catch (ClassNotFoundException absent) {
                return Optional.empty();
            }
        }

        @Override
        public Optional<URI> find(String path) {
            return Optional.empty();
        }

        @Override
        public Stream<String> list() {
            return Stream.empty();
        }

        @Override
        public void close() {}
    }
}
