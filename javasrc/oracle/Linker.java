package classproof.oracle;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * The JVM's linker, reached through the native method behind method handles. Unlike reflection, that neither
 * initialises a class nor loads the types of its members.
 */
final class Linker {
    private static final byte GET_STATIC = 2;

    private final Constructor<?> memberName;
    private final Method resolve;

    Linker() throws ReflectiveOperationException {
        memberName = Class.forName("java.lang.invoke.MemberName")
                .getDeclaredConstructor(byte.class, Class.class, String.class, Object.class);
        memberName.setAccessible(true);
        resolve = method("java.lang.invoke.MethodHandleNatives", "resolve");
    }

    private static Method method(String holder, String name) throws ReflectiveOperationException {
        for (Method method : Class.forName(holder).getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                method.setAccessible(true);
                return method;
            }
        }
        throw new NoSuchMethodException(holder + "." + name);
    }

    /** Links a class by looking for a field that no class can have. */
    void link(Class<?> holder) throws Throwable {
        try {
            resolve(memberName.newInstance(GET_STATIC, holder, "no;field", int.class), null, true);
        } catch (NoSuchFieldError linked) {
            // JDK 8 has no speculative resolution, and linking never throws this.
        }
    }

    private Object resolve(Object member, Class<?> caller, boolean speculative) throws Throwable {
        try {
            switch (resolve.getParameterCount()) {
                case 2:
                    return resolve.invoke(null, member, caller);
                case 3:
                    return resolve.invoke(null, member, caller, speculative);
                default:
                    return resolve.invoke(null, member, caller, 0, speculative);
            }
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
