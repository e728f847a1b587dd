import java.util.concurrent.Phaser;

/** Two loaders that ask each other for a class, each under its own lock. */
public class LockedLoaders extends ClassLoader {
    private static final Phaser BOTH_LOCKED = new Phaser(2);
    private LockedLoaders partner;

    LockedLoaders(String name) {
        super(name, null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        BOTH_LOCKED.arriveAndAwaitAdvance();
        return partner.loadClass(name);
    }

    private void load() {
        try {
            loadClass("Anything");
        } catch (ClassNotFoundException missing) {
            System.out.println(missing);
        }
    }

    public static void main(String[] arguments) {
        try {
            throw new LinkageError("outer", new IllegalStateException("middle", new ArithmeticException("root")));
        } catch (LinkageError expected) {
            System.out.println("caught");
        }
        LockedLoaders left = new LockedLoaders("left");
        LockedLoaders right = new LockedLoaders("right");
        left.partner = right;
        right.partner = left;
        new Thread(right::load, "other").start();
        left.load();
    }
}
