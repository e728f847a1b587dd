import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** What reflection says of classes, and calls through it. */
public class Reflection {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE, ElementType.RECORD_COMPONENT})
    @interface Mark {
        long size() default 1L << 40;

        double weight() default 0.5;

        String[] names() default "é";
    }

    sealed interface Shape permits Square {}

    @Mark(size = 2)
    record Square(@Mark int side, List<@Mark String> tags) implements Shape {}

    protected abstract static class Base<T extends Comparable<T>> {
        static long counter;

        abstract T pick(@Mark T first, int... rest) throws IllegalStateException;

        static double widen(double value, char letter) {
            return value + letter;
        }

        private void fail() {
            throw new IllegalStateException("inside");
        }
    }

    static Object sorted(Object[] members) {
        return Arrays.stream(members).map(String::valueOf).sorted().toList();
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        Base<String> anonymous = new Base<>() {
            @Override
            String pick(String first, int... rest) {
                return first + rest.length;
            }
        };
        Class<?>[] classes = {
            int.class, void.class, int[].class, Base[][].class, Mark.class, Shape.class, Square.class, Base.class,
            Local.class, anonymous.getClass(), Reflection.class
        };
        for (Class<?> type : classes) {
            Show.print(type.toGenericString(), type.getModifiers(), type.getSimpleName(), type.getCanonicalName());
            Show.print(type.getGenericSuperclass(), type.getInterfaces(), type.getComponentType(), type.getModule().getName());
            Show.print(type.getDeclaringClass(), type.getEnclosingMethod(), type.getNestHost(), type.getPermittedSubclasses());
            Show.print(sorted(type.getDeclaredClasses()), sorted(type.getNestMembers()), type.getRecordComponents());
            Show.print(sorted(type.getDeclaredFields()), sorted(type.getDeclaredMethods()), sorted(type.getDeclaredConstructors()));
        }
        Mark mark = Square.class.getAnnotation(Mark.class);
        Show.print(mark.size(), mark.weight(), mark.names()[0].codePointAt(0));
        var tags = Square.class.getRecordComponents()[1];
        Show.print(tags.getAccessor(), tags.getGenericType(), Square.class.getDeclaredConstructors()[0].getParameters());

        Method pick = Base.class.getDeclaredMethod("pick", Comparable.class, int[].class);
        Method widen = Base.class.getDeclaredMethod("widen", double.class, char.class);
        Show.print(pick.toGenericString(), pick.getParameterAnnotations()[0].length, pick.getAnnotatedParameterTypes().length);
        Show.value(() -> pick.invoke(anonymous, "a", new int[2]));
        Show.value(() -> pick.invoke("stranger", "a", null));
        Show.value(() -> widen.invoke(null, (byte) 1, 'a'));
        Show.value(() -> widen.invoke(null, 1));
        Show.value(() -> Base.class.getDeclaredMethod("fail").invoke(anonymous));
        Show.value(() -> Base.class.getDeclaredConstructor().newInstance());
        Show.value(() -> String.class.getDeclaredField("value").get(""));
        Show.effect(() -> Square.class.getDeclaredField("side").set(new Square(1, null), 2));
        // Past the count at which JDK 17 generates an accessor.
        for (int call = 0; call < 40; call++) {
            Base.class.getDeclaredField("counter").setLong(null, Base.counter + (long) (double) widen.invoke(null, call, 'a'));
        }
        Show.print(Base.counter);

        Class<?>[] interfaces = {IntUnaryOperator.class};
        var doubler = (IntUnaryOperator) Proxy.newProxyInstance(null, interfaces, (proxy, method, given) -> 2 * (int) given[0]);
        Show.print(doubler.applyAsInt(21));
    }
}
