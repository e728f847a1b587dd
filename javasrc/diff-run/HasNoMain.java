/** It loads, and no launcher can start it. */
public class HasNoMain {
    private static void main(String[] arguments) {}
}
