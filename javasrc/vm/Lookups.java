import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;

/** What the JVM refuses a {@link Lookup} before the class library has its say. */
public class Lookups {
    public interface Top {
        default void inherited() {}

        static void helper() {}

        static Lookup lookup() {
            return MethodHandles.lookup();
        }
    }

    public interface Middle extends Top {}

    static class Far implements Middle {
        static final Lookup LOOKUP = MethodHandles.lookup();
    }

    protected void guarded() {}

    public static void main(String[] args) {
        var nothing = methodType(void.class);
        Show.value(() -> Far.LOOKUP.findSpecial(Middle.class, "inherited", nothing, Far.class));
        Show.value(() -> Far.LOOKUP.findSpecial(Top.class, "inherited", nothing, Far.class));
        Show.value(() -> Far.LOOKUP.findSpecial(Top.class, "helper", nothing, Far.class));
        Show.value(() -> Far.LOOKUP.findSpecial(Top.class, "hashCode", methodType(int.class), Far.class));
        Show.value(() -> Top.lookup().findVirtual(Object.class, "clone", methodType(Object.class)));
        Show.value(() -> MethodHandles.publicLookup().findVirtual(Lookups.class, "guarded", nothing));
    }
}
