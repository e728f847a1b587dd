import java.lang.reflect.Array;

/** The exceptions that the VM itself throws, with their messages. */
public class Messages {
    static int zero;

    static final class Plain {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    public static void main(String[] args) {
        Object[] strings = new String[2];
        Object text = "text";
        Show.value(() -> 1 / zero);
        Show.value(() -> 1L % zero);
        Show.value(() -> strings[2]);
        Show.value(() -> strings[-1]);
        Show.value(() -> strings[0] = 1);
        Show.value(() -> (Integer) text);
        Show.value(() -> (Plain) text);
        Show.value(() -> (Plain[][]) strings);
        Show.value(() -> (long[]) (Object) new int[0]);
        Show.value(() -> new int[zero - 1]);
        Show.value(() -> new int[0][zero - 2]);
        Show.value(() -> new long[Integer.MAX_VALUE]);
        Show.value(() -> new Plain().copy());
        Show.effect(text::notify);
        Show.effect(text::wait);
        Show.effect(() -> Thread.sleep(-1));

        for (int[] range : new int[][] {{-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {1, 0, 2}, {0, 1, 2}, {2, 2, 0}}) {
            Show.effect(() -> System.arraycopy(new int[2], range[0], new int[2], range[1], range[2]));
            Show.effect(() -> System.arraycopy(strings, range[0], strings, range[1], range[2]));
        }
        Object[] operands = {text, new int[1], new long[1], new Object[] {1}, new Integer[] {1}, new String[1]};
        for (Object source : operands) {
            for (Object target : operands) {
                Show.effect(() -> System.arraycopy(source, 0, target, 0, 1));
            }
            Show.value(() -> Array.get(source, 0));
            Show.value(() -> Array.get(source, 1));
            Show.value(() -> Array.getLong(source, 0));
            Show.value(() -> Array.getInt(source, 0));
            Show.effect(() -> Array.set(source, 0, (short) 2));
            Show.effect(() -> Array.set(source, 0, null));
            Show.effect(() -> Array.setLong(source, 0, 2));
        }
        Show.value(() -> Array.newInstance(void.class, 1));
        Show.value(() -> Array.newInstance(int.class, new int[0]));
        Show.value(() -> Array.newInstance(int[].class, new int[255]));
        Show.value(() -> Array.newInstance(String.class, 1, 2));

        String[] names = {"", "a/b", "a..b", "int", "[I", "[V", "[Lno.Such;", "[[Ljava.lang.String;", "Ljava.lang.String;", "no.Such"};
        for (String name : names) {
            Show.value(() -> Class.forName(name));
            Show.value(() -> Class.forName(name, false, null));
        }
    }
}
