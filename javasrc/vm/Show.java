import java.util.Arrays;

/** Prints what an expression gives or throws, without what differs from run to run. */
final class Show {
    interface Expression {
        Object evaluate() throws Throwable;
    }

    interface Statement {
        void execute() throws Throwable;
    }

    private Show() {}

    static void value(Expression expression) {
        try {
            print(expression.evaluate());
        } catch (Throwable thrown) {
            for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
                print(cause);
            }
        }
    }

    static void effect(Statement statement) {
        value(() -> {
            statement.execute();
            return "done";
        });
    }

    static void print(Object... values) {
        System.out.println(Arrays.deepToString(values).replaceAll("(@|/)(0x)?\\p{XDigit}{5,}\\b", "$1"));
    }
}
