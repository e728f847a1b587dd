/** Prints the order in which two threads got their turns. */
public class Race {
    public static void main(String[] args) throws InterruptedException {
        var order = new StringBuffer();
        Runnable write = () -> {
            for (int turn = 0; turn < 40; turn++) {
                order.append(Thread.currentThread().getName());
            }
        };
        Thread[] threads = {new Thread(write, "a"), new Thread(write, "b")};
        for (Thread thread : threads) {
            thread.start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(order);
    }
}
