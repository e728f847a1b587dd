import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Two threads that each hold what the other needs. */
public class Embrace {
    public static void main(String[] args) throws InterruptedException {
        var lock = new ReentrantLock();
        var ready = new CountDownLatch(1);
        synchronized (Embrace.class) {
            new Thread(() -> {
                lock.lock();
                ready.countDown();
                synchronized (Embrace.class) {
                    lock.unlock();
                }
            }, "other").start();
            ready.await();
            lock.lock();
        }
    }
}
