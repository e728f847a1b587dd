import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Prints each file that it is given, appends to it, and moves it away. `$PWD` stands for that variable. */
public class ChangesFiles {
    public static void main(String[] arguments) throws IOException {
        int moved = 0;
        for (String argument : arguments) {
            Path file = Path.of(argument.replace("$PWD", System.getenv("PWD")));
            System.out.println(Files.readString(file));
            Files.writeString(file, " and changed", StandardOpenOption.APPEND);
            Files.move(file, Path.of("moved-" + moved++));
        }
    }
}
