import java.io.File;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.TimeZone;
import java.util.TreeMap;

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
        Show.value("listed", () -> new File(".").list()[0].chars().toArray());
        Show.value("user", () -> new com.sun.security.auth.module.UnixSystem().getUsername());
    }
}
