package classproof.oracle;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;

/** The ways to define a class other than being asked for it, and what keeps one from being unloaded. */
public final class DefinitionKit {
    private DefinitionKit() {}

    /** A loader for one class, which leaves all others to its parent. */
    static final class Spare extends ClassLoader {
        Spare(ClassLoader parent) {
            super("spare", parent);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    public static String define(Lookup caller, String className, String how) throws ReflectiveOperationException {
        Errand errand = new Errand(caller, className, how);
        byte[] bytes = errand.bytes();
        Class<?> defined = switch (how) {
            case "lookup" -> caller.defineClass(bytes);
            case "hidden" -> caller.defineHiddenClass(bytes, false).lookupClass();
            case "hidden and initialised" -> caller.defineHiddenClass(bytes, true, ClassOption.STRONG).lookupClass();
            case "nestmate" -> nestmateOf(errand);
            case "unnamed" -> errand.caseLoader().defineAs(null, bytes);
            case "misnamed" -> errand.caseLoader().defineAs("p.Misnamed", bytes);
            case "spare" -> new Spare(errand.caseLoader()).define(bytes);
            default -> throw new IllegalArgumentException(how);
        };
        return ReflectionKit.runScripts(defined) + " in the nest of " + Errand.describe(defined.getNestHost());
    }

    /** A hidden copy of a class that joins the nest of the original. */
    private static Class<?> nestmateOf(Errand errand) throws ReflectiveOperationException {
        Lookup original = MethodHandles.privateLookupIn(errand.load(), errand.caller());
        return original.defineHiddenClass(errand.bytes(), false, ClassOption.NESTMATE).lookupClass();
    }

    /** Whether a new copy of a class outlives a full collection while only this holds it. */
    public static String survives(Lookup caller, String className, String holder) throws ReflectiveOperationException {
        Object[] held = new Object[1];
        Reference<Class<?>> copy = copyHeldBy(new Errand(caller, className, holder), held);
        System.gc();
        boolean survives = copy.get() != null;
        Reference.reachabilityFence(held);
        return holder + ": " + survives;
    }

    private static Reference<Class<?>> copyHeldBy(Errand errand, Object[] held) throws ReflectiveOperationException {
        Spare loader = new Spare(errand.caseLoader());
        Class<?> copy = switch (errand.detail()) {
            case "weak lookup" -> errand.caller().defineHiddenClass(errand.bytes(), false).lookupClass();
            case "strong lookup" -> errand.caller().defineHiddenClass(errand.bytes(), false, ClassOption.STRONG).lookupClass();
            default -> loader.define(errand.bytes());
        };
        held[0] = switch (errand.detail()) {
            case "loader" -> loader;
            case "array" -> Array.newInstance(copy, 0);
            case "child" -> new Spare(loader);
            case "initiator" -> initiatorOf(copy);
            default -> null;
        };
        return new WeakReference<>(copy);
    }

    /** A loader that has been asked for the class, and has no field that leads to it. */
    private static ClassLoader initiatorOf(Class<?> type) throws ClassNotFoundException {
        Reference<Class<?>> answer = new WeakReference<>(type);
        ClassLoader initiator = new ClassLoader(null) {
            @Override
            public Class<?> loadClass(String name) {
                return answer.get();
            }
        };
        Class.forName(type.getName(), false, initiator);
        Reference.reachabilityFence(type);
        return initiator;
    }
}
