package classproof.oracle;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;

/** Method handles that a program looks up, and when they initialise their classes. */
public final class HandleKit {
    private HandleKit() {}

    public static String findStatic(Lookup caller, String className, String member) throws Throwable {
        return use(new Errand(caller, className, member), false, (type, name, shape) -> caller.findStatic(type, name, shape));
    }

    public static String findVirtual(Lookup caller, String className, String member) throws Throwable {
        return use(new Errand(caller, className, member), true, (type, name, shape) -> caller.findVirtual(type, name, shape));
    }

    public static String findStaticGetter(Lookup caller, String className, String member) throws Throwable {
        Finder finder = (type, name, shape) -> caller.findStaticGetter(type, name, shape.returnType());
        return use(new Errand(caller, className, member), false, finder);
    }

    public static String findGetter(Lookup caller, String className, String member) throws Throwable {
        Finder finder = (type, name, shape) -> caller.findGetter(type, name, shape.returnType());
        return use(new Errand(caller, className, member), true, finder);
    }

    public static String findConstructor(Lookup caller, String className, String member) throws Throwable {
        return use(new Errand(caller, className, member), false, (type, name, shape) -> caller.findConstructor(type, shape));
    }

    private interface Finder {
        MethodHandle find(Class<?> type, String name, MethodType shape) throws ReflectiveOperationException;
    }

    private static String use(Errand errand, boolean takesReceiver, Finder finder) throws Throwable {
        Class<?> type = errand.load();
        String descriptor = errand.descriptor().startsWith("(") ? errand.descriptor() : "()" + errand.descriptor();
        MethodType shape = MethodType.fromMethodDescriptorString(descriptor, errand.caller().lookupClass().getClassLoader());
        MethodHandle handle;
        try {
            handle = finder.find(type, errand.memberName(), shape);
        } catch (ReflectiveOperationException refused) {
            // The wording of the cause depends on which names the JVM has ever seen.
            return refused + (refused.getCause() == null ? "" : ", caused by " + refused.getCause().getClass());
        }
        Object[] arguments = new Object[handle.type().parameterCount()];
        if (takesReceiver) {
            arguments[0] = ReflectionKit.instance(type);
        }
        return Errand.describe(handle.invokeWithArguments(arguments));
    }
}
