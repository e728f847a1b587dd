/** Reads standard input while another thread runs, then waits for the signal that ends it. */
public class Waiting {
    public static void main(String[] arguments) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        var input = Show.meanwhile(System.in::read);
        System.out.println("not blocked");
        Show.value("read", input::get);
        Thread.sleep(60_000);
    }
}
