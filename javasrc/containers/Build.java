import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * {@code Build SOURCES LIBRARIES OUTPUT} makes a jar of each folder in SOURCES. They are compiled in the order of
 * their names, each against the class path LIBRARIES and the jars before it.
 */
public class Build {
    public static void main(String[] arguments) throws Exception {
        String classPath = arguments[1];
        for (Path part : sorted(Files.list(Path.of(arguments[0])))) {
            Path classes = Files.createDirectories(Path.of(arguments[2]).resolve(part.getFileName()));
            var options = new ArrayList<>(List.of("-Xlint:all,-path,-classfile", "-Werror", "-proc:none"));
            options.addAll(List.of("--release", "17", "-cp", classPath, "-d", classes.toString()));
            for (Path file : sorted(Files.walk(part).filter(Files::isRegularFile))) {
                if (file.toString().endsWith(".java")) {
                    options.add(file.toString());
                } else {
                    Path copy = classes.resolve(part.relativize(file));
                    Files.createDirectories(copy.getParent());
                    Files.copy(file, copy);
                }
            }
            run("javac", options);
            run("jar", List.of("-cf", classes + ".jar", "-C", classes.toString(), "."));
            classPath += ":" + classes + ".jar";
        }
    }

    static List<Path> sorted(Stream<Path> paths) {
        try (paths) {
            return paths.sorted().toList();
        }
    }

    static void run(String tool, List<String> options) {
        ToolProvider provider = ToolProvider.findFirst(tool).orElseThrow();
        if (provider.run(System.out, System.err, options.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
    }
}
