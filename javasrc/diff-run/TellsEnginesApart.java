/** Initialises a class only on the real JVM, and prints nothing but a clock. */
public class TellsEnginesApart {
    static class OnlyOnHotSpot {}

    public static void main(String[] arguments) {
        if (System.getProperty("java.vm.name").contains("Server VM")) {
            new OnlyOnHotSpot();
        }
        System.out.println(System.nanoTime());
    }
}
