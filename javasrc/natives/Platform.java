import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The properties, the environment, the locale and the time zone. */
public class Platform {
    public static void main(String[] arguments) {
        new TreeMap<>(System.getProperties()).forEach((name, value) -> {
            if (name.toString().matches("(os|user|file|line|path|sun\\.(cpu|io|arch|os))\\..*|.*(encoding|tmpdir)")) {
                Show.value(name.toString(), () -> value);
            }
        });
        Show.value("variable", () -> System.getenv("GREETING").chars().toArray());
        Show.value("locale", () -> Locale.getDefault() + " " + Charset.defaultCharset());
        Show.value("zone", () -> TimeZone.getDefault().getID());
        Show.value("inherited channel", System::inheritedChannel);
        Show.value("name beyond ASCII", () -> new File("gr\u00fc\u00df \ud83d\ude00").createNewFile());
        Show.value("made by another", () -> new ProcessBuilder("sh", "-c", "touch $GREETING").start().waitFor());
        Show.value("listed",
                () -> Stream.of(new File(".").list()).sorted().map(name -> name.chars().toArray()).toArray());
        Show.value("colour", () -> new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).getRGB(0, 0) + " " + Color.RED);
        Show.value("user", () -> new com.sun.security.auth.module.UnixSystem().getUsername());
    }
}
