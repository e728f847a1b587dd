/** Its initialiser waits for a thread that needs the class. */
public class NeverEnds {
    static {
        Thread worker = new Thread(NeverEnds::work, "worker");
        worker.start();
        try {
            worker.join();
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }

    static void work() {}

    public static void main(String[] arguments) {}
}
