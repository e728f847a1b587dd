import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Method handles of every kind, variable handles and call sites. */
public class Handles {
    interface Greeter {
        default String greet() {
            return "default";
        }
    }

    static class Base implements Greeter {
        static long total;
        volatile int count;

        String name() {
            return "base";
        }
    }

    static class Derived extends Base {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

        @Override
        String name() {
            return "derived";
        }
    }

    static double mix(long first, float second, double third, byte fourth) {
        return first + second + third + fourth;
    }

    public static void main(String[] args) throws Throwable {
        var lookup = MethodHandles.lookup();
        var text = methodType(String.class);
        var derived = new Derived();
        Show.value(() -> lookup.findVirtual(Base.class, "name", text).invoke(derived));
        Show.value(() -> Derived.LOOKUP.findSpecial(Base.class, "name", text, Derived.class).invoke(derived));
        Show.value(() -> lookup.findVirtual(Greeter.class, "greet", text).invoke(derived));
        Show.value(() -> lookup.revealDirect(lookup.findVirtual(Derived.class, "greet", text)));
        Show.value(() -> lookup.findVirtual(Greeter.class, "toString", text).type());
        Show.value(() -> lookup.findConstructor(ArrayList.class, methodType(void.class, int.class)).invoke(3));
        Show.value(() -> lookup.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {4}));
        Show.value(() -> lookup.unreflect(List.class.getMethod("size")).invoke(List.of(1, 2)));
        Show.value(() -> lookup.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("Handles"));
        Show.value(() -> lookup.findVirtual(Base.class, "absent", text));
        Show.value(() -> lookup.findStatic(Base.class, "name", text));
        Show.value(() -> lookup.findGetter(Base.class, "total", long.class));
        Show.value(() -> lookup.findGetter(String.class, "value", byte[].class));

        MethodHandle mix = lookup.findStatic(Handles.class, "mix", methodType(double.class, long.class, float.class, double.class, byte.class));
        Show.value(() -> (double) mix.invokeExact(1L << 33, 0.5f, 0.25, (byte) -1));
        Show.value(() -> mix.invokeWithArguments(1, 2, 3, (byte) 4));
        Show.value(() -> (int) mix.invokeExact());
        MethodHandle bound = MethodHandles.insertArguments(mix, 0, 5L, 6f, 7.0);
        double sum = 0;
        // Past the count at which the JDK customises a handle.
        for (int call = 0; call < 300; call++) {
            sum += (double) bound.invokeExact((byte) call);
        }
        Show.print(sum);

        var site = new MutableCallSite(MethodHandles.constant(String.class, "before"));
        MethodHandle current = site.dynamicInvoker();
        Show.value(() -> current.invoke());
        site.setTarget(MethodHandles.constant(String.class, "after"));
        Show.value(() -> current.invoke());

        VarHandle count = lookup.findVarHandle(Base.class, "count", int.class);
        VarHandle total = lookup.findStaticVarHandle(Base.class, "total", long.class);
        Show.print(count.compareAndSet(derived, 0, 5), count.getAndAdd(derived, 2), derived.count, total.getAndSet(9), Base.total);
        VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        Show.print((int) view.get(new byte[] {0, 1, 2, 3, 4}, 1));
    }
}
