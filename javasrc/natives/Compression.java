import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Compression gives the same bytes as the JDK's zlib, between arrays and native buffers. */
public class Compression {
    public static void main(String[] arguments) throws Exception {
        byte[] text = new byte[20_000];
        var random = new Random(1);
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) ('a' + random.nextInt(1 + i % 7));
        }
        for (Checksum sum : new Checksum[] {new CRC32(), new Adler32()}) {
            sum.update(7);
            sum.update(text, 5, 1000);
            sum.update(buffer(true).put(text).flip().position(9));
            Show.value("checksum", sum::getValue);
        }
        for (int level = 0; level <= 9; level++) {
            roundTrip(text, level, level % 2 == 0, level % 4 < 2);
        }
        dictionary(text);
        var inflater = new Inflater();
        inflater.setInput(new byte[] {0x78, (byte) 0x9c, -1, -1, -1});
        Show.value("damaged", () -> inflater.inflate(new byte[10]));
        Show.value("consumed", inflater::getBytesRead);
        Show.value("bad level", () -> new Deflater(17));
    }

    static ByteBuffer buffer(boolean isDirect) {
        return isDirect ? ByteBuffer.allocateDirect(30_000) : ByteBuffer.allocate(30_000);
    }

    static void roundTrip(byte[] text, int level, boolean fromDirect, boolean toDirect) throws Exception {
        ByteBuffer packed = buffer(toDirect);
        var deflater = new Deflater(level, toDirect);
        deflater.setInput(buffer(fromDirect).put(text).flip());
        deflater.finish();
        deflater.deflate(packed);
        var sum = new CRC32();
        sum.update(packed.flip().duplicate());
        var inflater = new Inflater(toDirect);
        inflater.setInput(packed);
        ByteBuffer unpacked = buffer(fromDirect);
        inflater.inflate(unpacked);
        Show.value("level " + level, () -> packed.limit() + " " + sum.getValue() + " " + deflater.getAdler() + " "
                + inflater.finished() + " " + unpacked.flip().equals(ByteBuffer.wrap(text)));
        deflater.end();
        inflater.end();
    }

    static void dictionary(byte[] text) throws Exception {
        byte[] packed = new byte[200];
        var deflater = new Deflater();
        deflater.setDictionary(text, 0, 100);
        deflater.setStrategy(Deflater.FILTERED);
        deflater.setInput(text, 0, 100);
        deflater.finish();
        int length = 0;
        while (!deflater.finished()) {
            length += deflater.deflate(packed, length, 5);
        }
        System.out.println(Arrays.toString(Arrays.copyOf(packed, length)));
        var inflater = new Inflater();
        inflater.setInput(packed);
        Show.value("needs one", () -> inflater.inflate(new byte[100]) + " " + inflater.needsDictionary());
        Show.action("wrong one", () -> inflater.setDictionary(text, 1, 100));
        inflater.setDictionary(text, 0, 100);
        Show.value("right one", () -> inflater.inflate(new byte[100]));
    }
}
