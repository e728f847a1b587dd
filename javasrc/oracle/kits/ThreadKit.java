package classproof.oracle;

import java.lang.invoke.MethodHandles.Lookup;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Other threads that initialise, in ways whose outcome no schedule can change. */
public final class ThreadKit {
    private ThreadKit() {}

    /** Called by an initialiser. Another thread asks for the same class, and must wait until that has ended. */
    public static String startRival(Lookup caller, String unusedName, String manner) throws InterruptedException {
        Scene scene = new Errand(caller, unusedName, manner).scene();
        Class<?> type = caller.lookupClass();
        CountDownLatch isAsking = new CountDownLatch(1);
        scene.rivals.add(start("rival", () -> {
            if (manner.equals("interrupted")) {
                Thread.currentThread().interrupt();
            }
            isAsking.countDown();
            caller.ensureInitialized(type);
            return "ended: " + scene.endedInitialisers.contains(type) + ", interrupted: " + Thread.interrupted();
        }));
        isAsking.await();
        Thread.yield();
        return manner;
    }

    /** The last thing that such an initialiser does. */
    public static String endInitialiser(Lookup caller, String unusedName, String unused) {
        new Errand(caller, unusedName, unused).scene().endedInitialisers.add(caller.lookupClass());
        return "ending";
    }

    /** Called while no initialiser is running. */
    public static String joinRivals(Lookup caller, String unusedName, String unused) throws InterruptedException {
        Scene scene = new Errand(caller, unusedName, unused).scene();
        StringJoiner outcomes = new StringJoiner("; ");
        while (!scene.rivals.isEmpty()) {
            outcomes.add(outcome(scene.rivals.remove(0)));
        }
        return outcomes.toString();
    }

    /** Called while no initialiser is running. A failure is then remembered under the other thread's name. */
    public static String initialise(Lookup caller, String className, String unused) throws InterruptedException {
        ClassLoader loader = caller.lookupClass().getClassLoader();
        return outcome(start("other", () -> Errand.describe(Class.forName(className, true, loader))));
    }

    private static FutureTask<String> start(String name, Callable<String> job) {
        FutureTask<String> task = new FutureTask<>(job);
        new Thread(task, name).start();
        return task;
    }

    private static String outcome(FutureTask<String> task) throws InterruptedException {
        try {
            return task.get();
        } catch (ExecutionException failed) {
            return failed.getCause() + ", caused by " + failed.getCause().getCause();
        }
    }
}
