import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** The messages of NullPointerException, with the names of local variables and without. */
public class NullPointers {
    static NullPointers none;
    static int[][][][][][][] deep = new int[1][1][1][1][1][1][];
    static boolean yes = true;
    NullPointers next;
    long wide;
    int index;

    static <T> T nothing(String a, StringBuilder[] b, long c, List<?> d, Objects e, Object... f) {
        return null;
    }

    void take(double a, Object b) {}

    void parameter(long first, String second) {
        second.length();
    }

    static void written(String text) {
        text = null;
        text.length();
    }

    static void writtenInBranch(String text) {
        if (!yes) {
            text = "";
        }
        text.length();
    }

    static void writtenLater(String text) {
        for (int i = 0; i < 2; i++) {
            text.length();
            text = null;
        }
    }

    static void writtenWhileAnArgument(String text) {
        text.concat(text = "");
    }

    static void inHandler(String text) {
        try {
            text = null;
            throw new IllegalStateException();
        } catch (IllegalStateException expected) {
            text.length();
        }
    }

    void fields() {
        next.next = this;
    }

    public static void main(String[] arguments) {
        NullPointers ring = new NullPointers();
        NullPointers one = new NullPointers();
        ring.next = ring;
        NullPointers[] array = new NullPointers[1000];
        byte[] bytes = null;
        double[] doubles = null;
        Object[] objects = null;
        RuntimeException exception = null;
        Supplier<String> supplier = () -> null;
        int two = 2;
        Show.Action[] steps = {
            () -> none.wide = 1,
            () -> none.take(1, none),
            () -> one.next.index++,
            () -> one.fields(),
            () -> one.parameter(1, null),
            () -> written(""),
            () -> writtenInBranch(null),
            () -> writtenLater(""),
            () -> writtenWhileAnArgument(null),
            () -> inHandler(""),
            () -> bytes[0]++,
            () -> doubles[0] = 1,
            () -> objects[0] = objects.length,
            () -> array[two].take(0, null),
            () -> array[100].wide++,
            () -> array[999].wide++,
            () -> array[two + 1].wide++,
            () -> array[one.index].wide++,
            () -> array[ring.next.next.next.next.next.next.index].wide++,
            () -> array["".length()].wide++,
            () -> deep[0][0][0][0][0][0][0]++,
            () -> new NullPointers().next.wide++,
            () -> (new NullPointers[1])[0].wide++,
            () -> (yes ? none : one).wide++,
            () -> (yes ? one : ring).next.wide++,
            () -> ((String) null).length(),
            () -> ((int[]) null).clone(),
            () -> supplier.get().length(),
            () -> NullPointers.<NullPointers>nothing("", null, 1, null, null).next = one,
            () -> NullPointers.<List<?>>nothing("", null, 1, null, null).size(),
            () -> Objects.requireNonNull(one).next.wide++,
            () -> Objects.requireNonNull(null),
            () -> System.arraycopy(null, 0, null, 0, 0),
            () -> ((java.util.function.Function<String, Integer>) String::length).apply(null),
            () -> {
                throw exception;
            },
            () -> {
                synchronized (none) {
                    one.index++;
                }
            },
        };
        for (int i = 0; i < steps.length; i++) {
            Show.action("step " + i, steps[i]);
        }
    }
}
