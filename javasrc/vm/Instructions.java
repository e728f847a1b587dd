/** The corners of arithmetic, conversions, switches, arrays and the operand stack. */
public class Instructions {
    static final int[] INTS = {0, 1, -1, 7, 33, Integer.MIN_VALUE, Integer.MAX_VALUE};
    static final long[] LONGS = {0, 1, -1, 65, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE};
    static final double[] DOUBLES = {0.0, -0.0, 2.5, -7.9, 3e10, 1e300, Double.NaN, Double.NEGATIVE_INFINITY};

    static byte smallStatic;
    static char letterStatic;
    boolean flag;
    byte tiny;
    short small;
    char letter;
    long wide;
    float real;

    static long digest;

    static void mix(long... values) {
        for (long value : values) {
            digest = digest * 1_000_003 + value;
        }
    }

    static void mixReals(double... values) {
        for (double value : values) {
            mix(Double.doubleToLongBits(value));
        }
    }

    static void report() {
        System.out.println(digest);
    }

    static int classify(int key) {
        int dense = switch (key) {
            case -1 -> 10;
            case 0 -> 11;
            case 1 -> 12;
            default -> 13;
        };
        return dense + switch (key) {
            case Integer.MIN_VALUE -> 100;
            case 33 -> 200;
            case Integer.MAX_VALUE -> 300;
            default -> 400;
        };
    }

    static int cleanUp(int divisor) {
        int stage = 0;
        try {
            try {
                return 10 / divisor + stage++;
            } finally {
                stage += 10;
            }
        } catch (ArithmeticException e) {
            return stage;
        }
    }

    public static void main(String[] args) {
        for (int a : INTS) {
            mix(-a, a / 7, a % 7, a / -1, a - 5, a - Integer.MIN_VALUE, a << 35, a >> 3, a >>> 3, (byte) a, (char) a);
            mix((short) a, classify(a), cleanUp(a), a < 7 ? 1 : 0, a >= -1 ? 1 : 0);
            mixReals(a, (float) a);
            for (int b : INTS) {
                mix(a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b, a >> b, a >>> b, a & b ^ ~a | b);
            }
        }
        report();
        for (long a : LONGS) {
            mix(-a, a / 7, a % 7, a / -1, a / (1L << 40), a - 5, a * 3, a << 65, a >> 3, a >>> 3, (int) a, (int) a >> 1);
            mixReals(a, (float) a);
            for (long b : LONGS) {
                mix(a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, a << b, a >> b, a >>> b, a < b ? 1 : 0);
            }
        }
        report();
        for (double a : DOUBLES) {
            float f = (float) a;
            mix((int) a, (long) a, (int) f, (long) f, (byte) a);
            for (double b : DOUBLES) {
                float g = (float) b;
                mixReals(a + b, a - b, a * b, a / b, a % b, -a, f + g, f - g, f * g, f / g, f % g, -f);
                mix(a < b ? 1 : 0, a > b ? 1 : 0, a == b ? 1 : 0, f <= g ? 1 : 0, f >= g ? 1 : 0);
            }
            mixReals(StrictMath.sin(a), StrictMath.log(a), StrictMath.atan2(a, 3), StrictMath.pow(a, 0.3), Math.sqrt(a));
        }
        report();

        // Each of these reads a variable that the same expression then changes.
        int i = 3;
        long j = 4;
        mix(i + i++ + i, i + (i = 9) + i, j + (j = 2) * j++, i-- - --i, i, j);
        var fields = new Instructions();
        long[] longs = {1, 2};
        byte[] bytes = {127, -128};
        mix(fields.wide = longs[i & 1] = 6, fields.wide++, longs[0]++, bytes[0]++, --bytes[1], bytes[0], fields.tiny -= 1);
        mix(fields.small -= 1, fields.letter -= 1, (fields.flag ^= true) ? 1 : 0, smallStatic -= 3, letterStatic--);
        mix(fields.small, fields.letter, fields.tiny, smallStatic, letterStatic, (long) (fields.real += 2));
        report();

        int[][][] ragged = new int[2][3][];
        System.out.println(ragged[1].length);
        System.out.println(ragged[1][2] == null);
        System.out.println(new short[0][5].getClass().getName());
    }
}
