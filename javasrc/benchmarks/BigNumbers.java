import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/** An initialiser that computes with big numbers. */
public class BigNumbers {
    static final String FACTORIAL;
    static final BigInteger PRIME = BigInteger.ONE.shiftLeft(400).nextProbablePrime();
    static final BigDecimal ROOT = BigDecimal.valueOf(2).sqrt(new MathContext(3_000));

    static {
        BigInteger product = BigInteger.ONE;
        for (int i = 2; i <= 10_000; i++) {
            product = product.multiply(BigInteger.valueOf(i));
        }
        FACTORIAL = product.toString();
    }

    public static void main(String[] args) {
        System.out.println(FACTORIAL.hashCode() + " " + PRIME.hashCode() + " " + ROOT.hashCode());
    }
}
