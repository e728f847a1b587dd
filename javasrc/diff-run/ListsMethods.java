/** Reflection lists methods, and loads the types of their parameters, in no specified order. */
public class ListsMethods {
    static class First {}

    static class Second {}

    /** HotSpot sorts methods by the addresses of their names, and already knows some of these. */
    interface Listed {
        void unheardOf(First parameter);

        void toString(Second parameter);

        void neverSeen();

        void run();
    }

    public static void main(String[] arguments) {
        for (var method : Listed.class.getDeclaredMethods()) {
            System.out.println(method);
        }
    }
}
