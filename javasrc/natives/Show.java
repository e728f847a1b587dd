import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Prints what a step gives or throws. The programs here must print the same on classproof as on java. */
final class Show {
    interface Action {
        void run() throws Exception;
    }

    private Show() {}

    static void value(String label, Callable<?> step) {
        String outcome;
        try {
            outcome = Arrays.deepToString(new Object[] {step.call()});
        } catch (Exception failure) {
            outcome = failure + (failure.getCause() == null ? "" : " from " + failure.getCause());
        }
        System.out.println(label + ": " + outcome.replace(System.getProperty("user.dir"), "."));
    }

    static void action(String label, Action step) {
        value(label, () -> {
            step.run();
            return "done";
        });
    }

    /** Starts a step that blocks, and gives it time to do so. */
    static <T> FutureTask<T> meanwhile(Callable<T> step) throws InterruptedException {
        FutureTask<T> task = new FutureTask<>(step);
        new Thread(task).start();
        Thread.sleep(50);
        return task;
    }
}
