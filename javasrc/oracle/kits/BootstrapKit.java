package classproof.oracle;

import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.StringJoiner;

/** Bootstrap methods that do what the name of their constant or call site says, and count their calls. */
public final class BootstrapKit {
    private BootstrapKit() {}

    public static Object constant(Lookup caller, String name, Class<?> type, Object... arguments) throws Throwable {
        String value = value(caller, name, arguments);
        return name.equals("mistyped") ? Integer.valueOf(1) : value;
    }

    public static Object site(Lookup caller, String name, MethodType type, Object... arguments) throws Throwable {
        String value = value(caller, name, arguments);
        if (value == null) {
            return null;
        }
        MethodHandle target = MethodHandles.constant(name.equals("mistyped") ? Object.class : String.class, value);
        return new ConstantCallSite(MethodHandles.dropArguments(target, 0, type.parameterList()));
    }

    private static String value(Lookup caller, String name, Object[] arguments) throws Throwable {
        StringJoiner value = new StringJoiner(", ");
        int call = new Errand(caller, "", name).scene().countCall(name);
        value.add(name + " " + call);
        for (Object argument : arguments) {
            value.add(argument instanceof MethodHandle || argument instanceof MethodType ? argument.toString() : Errand.describe(argument));
        }
        switch (name) {
            case "exception" -> throw new IllegalStateException(value.toString());
            case "error" -> throw new AssertionError(value.toString());
            case "linkageError" -> throw new UnsatisfiedLinkError(value.toString());
            case "errorAtFirst" -> {
                if (call == 1) {
                    throw new AssertionError(value.toString());
                }
            }
            case "reenter" -> {
                // The script holds the instruction that is being linked, and the inner call wins.
                if (call == 1 && !caller.lookupClass().getName().contains("Driver")) {
                    ReflectionKit.runScripts(caller.lookupClass());
                }
            }
            case "nothing" -> {
                return null;
            }
            default -> {}
        }
        return value.toString();
    }
}
