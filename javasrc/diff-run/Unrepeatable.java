/** The JVM repeats identity hashes from run to run, unless it is made not to. */
public class Unrepeatable {
    static final long STARTED = System.nanoTime();

    public static void main(String[] arguments) {
        System.out.println(new Object().hashCode());
        System.out.println("steady");
        System.out.println(System.nanoTime());
    }
}
