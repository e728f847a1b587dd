import java.util.HashSet;
import java.util.List;

/** Prints a set in the order of its members' identity hashes. */
public class OrdersByIdentity {
    enum Day { MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY }

    public static void main(String[] arguments) {
        System.out.println(new HashSet<>(List.of(Day.values())) + " " + System.identityHashCode(arguments));
    }
}
