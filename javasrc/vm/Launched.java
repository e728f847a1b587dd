/** Prints what the launcher gave it, then ends as its first argument says. */
public class Launched {
    static native void absent();

    public static void main(String[] args) {
        System.out.println(String.join("|", args));
        System.out.println(System.getProperty("greeting"));
        System.out.println(Launched.class.desiredAssertionStatus());
        System.out.println(Object.class.getModule().isOpen("java.lang", Launched.class.getModule()));
        System.out.println(Launched.class.getClassLoader() == null);
        switch (args[0]) {
            case "throw" -> throw new IllegalStateException("uncaught", new Error("cause"));
            case "exit" -> System.exit(259);
            case "native" -> absent();
            case "class path" -> System.out.println(System.getProperty("java.class.path"));
            default -> {}
        }
    }
}
