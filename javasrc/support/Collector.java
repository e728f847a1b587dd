import java.lang.ref.Reference;

public final class Collector {
    private Collector() {}

    /** Whether a full collection takes the referent. */
    public static boolean takes(Reference<?> reference) {
        System.gc();
        System.gc();
        return reference.refersTo(null);
    }
}
