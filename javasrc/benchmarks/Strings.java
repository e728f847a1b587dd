import java.util.regex.Pattern;

/** An initialiser that builds, formats and searches text. */
public class Strings {
    static final String TEXT;
    static long matches;

    static {
        var text = new StringBuilder();
        for (int i = 0; i < 100_000; i++) {
            text.append("key-" + i + '=' + Integer.toHexString(i * 31).toUpperCase()).append(i % 9 == 0 ? '\n' : ' ');
        }
        for (int i = 0; i < 5_000; i++) {
            text.append(String.format("%08d %s%n", i, i / 8.0));
        }
        TEXT = text.toString();
        matches = Pattern.compile("\\d+7=[A-F]").matcher(TEXT).results().count() + TEXT.split(" ").length;
    }

    public static void main(String[] args) {
        System.out.println(TEXT.hashCode() + " " + matches);
    }
}
