import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/** Runs many commands of javac and jar in one process. Each is a line of a file, with tabs between its arguments. */
public final class Builder {
    private Builder() {}

    public static void main(String[] arguments) throws IOException {
        boolean failed = false;
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            String[] words = line.split("\t");
            ToolProvider tool = ToolProvider.findFirst(words[0]).orElseThrow();
            failed |= tool.run(System.err, System.err, Arrays.copyOfRange(words, 1, words.length)) != 0;
        }
        System.exit(failed ? 1 : 0);
    }
}
