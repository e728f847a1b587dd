import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Threads that lock, wait, park, sleep, interrupt each other, fail and outlive main. */
public class Monitors {
    static final Object LOCK = new Object();
    static int count;

    static synchronized void increment() {
        int before = count;
        Thread.yield();
        count = before + 1;
    }

    static Thread start(Show.Statement body) {
        var thread = new Thread(() -> Show.effect(body));
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            Thread.onSpinWait();
        }
    }

    static void interrupt(Thread.State state, Show.Statement body) throws InterruptedException {
        Thread thread = start(body);
        await(thread, state);
        thread.interrupt();
        thread.join();
        Show.print(thread.getState(), thread.isAlive());
    }

    public static void main(String[] args) throws Exception {
        var pool = Executors.newFixedThreadPool(4);
        pool.invokeAll(java.util.Collections.nCopies(200, Executors.callable(Monitors::increment)));
        var queue = new ArrayBlockingQueue<Integer>(1);
        var consumer = pool.submit(() -> List.of(queue.take(), queue.take()));
        queue.put(1);
        queue.put(2);
        Show.print(count, consumer.get(), CompletableFuture.supplyAsync(() -> 6, pool).thenApply(six -> six * 7).get());
        pool.shutdown();
        Show.print(LongStream.range(0, 10_000).parallel().sum());

        interrupt(Thread.State.TIMED_WAITING, () -> Thread.sleep(60_000));
        interrupt(Thread.State.WAITING, () -> {
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        });
        interrupt(Thread.State.WAITING, () -> {
            synchronized (LOCK) {
                synchronized (LOCK) {
                    LOCK.wait();
                }
            }
        });
        Thread blocked;
        synchronized (LOCK) {
            blocked = start(() -> {
                synchronized (LOCK) {
                    Show.print(Thread.holdsLock(LOCK));
                }
            });
            await(blocked, Thread.State.BLOCKED);
            Show.print(blocked.getStackTrace()[0].getClassName());
        }
        blocked.join();

        var failing = new Thread(() -> Show.print(1 / args.length), "failing");
        failing.setUncaughtExceptionHandler((thread, error) -> Show.print(thread.getName(), error));
        failing.start();
        failing.join();

        var daemon = new Thread(LockSupport::park);
        daemon.setDaemon(true);
        daemon.start();
        Thread main = Thread.currentThread();
        start(main::join);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Show.print("hook", main.isAlive())));
    }
}
