import java.util.List;
import java.util.stream.Collectors;

/** The cost of the first lambda, stream, record and string concatenation. */
public class Modern {
    record Person(String name, int age) {}

    public static void main(String[] args) {
        var people = List.of(new Person("Ann", 31), new Person("Bo", 17), new Person("Cy", 45));
        var adults = people.stream().filter(person -> person.age() >= 18).map(Person::name).sorted();
        System.out.println(adults.collect(Collectors.joining(", ")) + " of " + people.size() + ", first " + people.get(0));
    }
}
