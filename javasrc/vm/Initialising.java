/** Calls that were linked while their class was being initialised are linked again after each switch of threads. */
public class Initialising {
    static final long TOTAL = sum();

    static int half(int number) {
        return number / 2;
    }

    static long sum() {
        long total = 0;
        for (int number = 0; number < 10; number++) {
            total += Math.abs(half(number));
            var other = new Thread();
            other.start();
            while (other.isAlive()) {
                Thread.yield();
            }
        }
        return total;
    }

    public static void main(String[] arguments) {
        System.out.println(TOTAL);
    }
}
