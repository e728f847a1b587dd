import java.lang.reflect.InvocationTargetException;

/** Prints how a step ends. Only a throwable's class is printed; the record has each linkage error's message. */
public final class Try {
    public interface Action {
        void run() throws Throwable;
    }

    public interface Question {
        Object answer() throws Throwable;
    }

    private Try() {}

    public static void run(String label, Action action) {
        show(label, () -> {
            action.run();
            return "ok";
        });
    }

    public static void show(String label, Question question) {
        Object answer;
        try {
            answer = question.answer();
        } catch (InvocationTargetException wrapped) {
            answer = wrapped.getCause().getClass().getSimpleName();
        } catch (Throwable thrown) {
            answer = thrown.getClass().getSimpleName();
        }
        System.out.println(label + ": " + answer);
    }
}
