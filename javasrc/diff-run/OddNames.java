import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Defines and initialises classes whose names the JVM allows and its log does not quote. */
public class OddNames extends ClassLoader {
    static class Template {
        static int count = 1;
    }

    OddNames(String name) {
        super(name, getSystemClassLoader());
    }

    public static void main(String[] arguments) throws Exception {
        byte[] file = OddNames.class.getResourceAsStream("OddNames$Template.class").readAllBytes();
        String template = new String(file, StandardCharsets.ISO_8859_1);
        for (String name : new String[] {"A\nB", "A\r\n\nB", "A\n", "\nA", "A\tB", "A\0B", "A\uD83D\uDE00", "A\u2028B"}) {
            String renamed = template.replace(constant("OddNames$Template"), constant(name));
            byte[] bytes = renamed.getBytes(StandardCharsets.ISO_8859_1);
            OddNames loader = new OddNames(name);
            loader.defineClass(name, bytes, 0, bytes.length);
            Class.forName(name, true, loader);
        }
    }

    /** The bytes of a text in a constant pool, one to a character. */
    static String constant(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new DataOutputStream(bytes).writeUTF(text);
        return bytes.toString(StandardCharsets.ISO_8859_1);
    }
}
