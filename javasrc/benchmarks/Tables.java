import java.util.Arrays;
import java.util.Random;

/** An initialiser that fills, multiplies and sorts arrays. */
public class Tables {
    static final boolean[] COMPOSITE = new boolean[5_000_000];
    static final double[][] PRODUCT = new double[200][200];
    static final int[] SORTED = new Random(1).ints(300_000).toArray();

    static {
        for (int i = 2; i * i < COMPOSITE.length; i++) {
            for (int multiple = i * i; !COMPOSITE[i] && multiple < COMPOSITE.length; multiple += i) {
                COMPOSITE[multiple] = true;
            }
        }
        double[][] factor = new double[200][200];
        for (double[] row : factor) {
            Arrays.setAll(row, column -> column / 7.0);
        }
        for (int i = 0; i < 200; i++) {
            for (int j = 0; j < 200; j++) {
                for (int k = 0; k < 200; k++) {
                    PRODUCT[i][j] += factor[i][k] * factor[k][j];
                }
            }
        }
        Arrays.sort(SORTED);
    }

    public static void main(String[] args) {
        System.out.println(Arrays.hashCode(COMPOSITE) + " " + PRODUCT[7][9] + " " + SORTED[1000]);
    }
}
