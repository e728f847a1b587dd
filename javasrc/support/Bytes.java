import java.nio.charset.StandardCharsets;

/** For fixtures that damage a class file. */
public final class Bytes {
    private Bytes() {}

    /** Where some ASCII text first stands. */
    public static int find(byte[] bytes, String text) {
        return new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text);
    }

    /** A copy with other values from {@code offset} on. */
    public static byte[] with(byte[] bytes, int offset, int... values) {
        byte[] changed = bytes.clone();
        for (int value : values) {
            changed[offset++] = (byte) value;
        }
        return changed;
    }
}
