import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads its input, rewrites a file in its folder, and reads one outside. */
public class UsesItsSurroundings {
    static final String FOLDER = System.getProperty("user.dir");

    public static void main(String[] arguments) throws IOException {
        System.out.println(new BufferedReader(new InputStreamReader(System.in)).readLine());
        System.out.println(Files.readString(Path.of("count")));
        Files.writeString(Path.of("count"), "2");
        System.out.println(Files.readString(Path.of("../beside")));
    }
}
