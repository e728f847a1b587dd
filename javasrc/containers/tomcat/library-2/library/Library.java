package library;

public final class Library {
    private Library() {}

    public static int version() {
        return 2;
    }
}
