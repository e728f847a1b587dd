import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** {@code Thread.stop}, {@code suspend} and {@code resume}, which work until JDK 19. */
public class Stopping {
    static volatile long turns;

    /** Later releases lack some of these methods. */
    static void call(Thread thread, String name) throws ReflectiveOperationException {
        Thread.class.getMethod(name).invoke(thread);
    }

    static void spin() {
        while (true) {
            turns++;
        }
    }

    static Thread start(Show.Statement body, Thread.State state) throws InterruptedException {
        var started = new CountDownLatch(1);
        var thread = new Thread(() -> {
            try {
                started.countDown();
                body.execute();
            } catch (Throwable thrown) {
                Show.print(thrown, Thread.holdsLock(Stopping.class), Thread.interrupted());
            }
        });
        thread.setDaemon(true);
        thread.start();
        started.await();
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
        return thread;
    }

    static void stop(Show.Statement body, Thread.State state) throws Exception {
        Thread thread = start(body, state);
        call(thread, "stop");
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        if (Runtime.version().feature() >= 20) {
            try {
                call(Thread.currentThread(), "stop");
            } catch (ReflectiveOperationException refusal) {
                Show.print(refusal.getCause());
            }
            return;
        }
        stop(Stopping::spin, Thread.State.RUNNABLE);
        stop(() -> Thread.sleep(1_000_000), Thread.State.TIMED_WAITING);
        stop(LockSupport::park, Thread.State.WAITING);
        stop(() -> {
            synchronized (Stopping.class) {
                Stopping.class.wait();
            }
        }, Thread.State.WAITING);
        try {
            call(Thread.currentThread(), "stop");
        } catch (ReflectiveOperationException own) {
            Show.print(own.getCause());
        }

        var unborn = new Thread(() -> Show.print("ran"));
        call(unborn, "stop");
        unborn.start();
        unborn.join();

        Thread spinner = start(Stopping::spin, Thread.State.RUNNABLE);
        call(spinner, "suspend");
        long before = turns;
        Thread.sleep(50);
        Show.print("turns while suspended: " + (turns - before));
        call(spinner, "resume");
        while (turns == before) {
            Thread.sleep(1);
        }
        Show.print("resumed");
    }
}
