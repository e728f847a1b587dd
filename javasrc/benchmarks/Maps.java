import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** An initialiser that fills maps with boxed numbers. */
public class Maps {
    static final Map<Integer, Long> HASHED = new HashMap<>();
    static final Map<Integer, Integer> ORDERED = new TreeMap<>();
    static final Map<Long, Integer> SHARED = new ConcurrentHashMap<>();

    static {
        for (int i = 0; i < 400_000; i++) {
            HASHED.merge(i * 31 % 150_001, (long) i, Long::sum);
            ORDERED.put(i * 17 % 5_003, i);
            SHARED.put(i * 7L % 50_021, i);
        }
    }

    public static void main(String[] args) {
        System.out.println(HASHED.hashCode() + " " + ORDERED.hashCode() + " " + SHARED.hashCode());
    }
}
