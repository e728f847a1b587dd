/** An initialiser that does arithmetic and calls. */
public class Loops {
    static long steps;
    static double area;

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static {
        for (int start = 1; start < 200_000; start++) {
            for (long n = start; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
                steps++;
            }
        }
        for (int i = 0; i < 5_000_000; i++) {
            double x = (i + 0.5) / 5_000_000;
            area += Math.sqrt(1 - x * x) / 5_000_000;
        }
        steps += fibonacci(32);
    }

    public static void main(String[] args) {
        System.out.println(steps + " " + area);
    }
}
