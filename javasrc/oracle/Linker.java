package classproof.oracle;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * The JVM's linker, reached through the native methods behind method handles. Unlike reflection, those neither
 * initialise a class nor load the types of its members.
 */
final class Linker {
    // The kinds of reference (JVMS 5.4.3.5).
    static final int GET_STATIC = 2;
    static final int PUT_FIELD = 3;
    static final int PUT_STATIC = 4;
    static final int INVOKE_VIRTUAL = 5;
    static final int INVOKE_INTERFACE = 9;

    // The flags of a MemberName.
    private static final int IS_METHOD = 1 << 16;
    private static final int IS_CONSTRUCTOR = 1 << 17;
    private static final int IS_FIELD = 1 << 18;
    private static final int KIND_SHIFT = 24;

    private final Class<?> memberName = Class.forName("java.lang.invoke.MemberName");
    private final Constructor<?> newMember = opened(memberName.getDeclaredConstructor());
    private final Field holderField = opened(memberName.getDeclaredField("clazz"));
    private final Field nameField = opened(memberName.getDeclaredField("name"));
    private final Field typeField = opened(memberName.getDeclaredField("type"));
    private final Field flagsField = opened(memberName.getDeclaredField("flags"));
    private final Method[] natives = Class.forName("java.lang.invoke.MethodHandleNatives").getDeclaredMethods();
    private final Method resolve = nativeMethod("resolve");

    Linker() throws ReflectiveOperationException {}

    static <T extends AccessibleObject> T opened(T member) {
        member.setAccessible(true);
        return member;
    }

    /** Throws what the method throws. */
    static Object call(Method method, Object receiver, Object... arguments) throws Throwable {
        try {
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    Method nativeMethod(String name) throws NoSuchMethodException {
        for (Method method : natives) {
            if (method.getName().equals(name)) {
                return opened(method);
            }
        }
        throw new NoSuchMethodException(name);
    }

    /** Links a class by looking for a field that no class can have. */
    void link(Class<?> holder) throws Throwable {
        try {
            resolve(member(GET_STATIC, holder, "no;field", "I"), null, true);
        } catch (NoSuchFieldError linked) {
            // JDK 8 has no speculative resolution, and linking never throws this.
        }
    }

    /** Links {@code holder} and resolves a member for {@code caller}, whose access is checked unless it is null. */
    Object resolve(int kind, Class<?> holder, String name, String descriptor, Class<?> caller) throws Throwable {
        return resolve(member(kind, holder, name, descriptor), caller, false);
    }

    /** The access flags of a resolved member. */
    int modifiers(Object member) throws IllegalAccessException {
        return flagsField.getInt(member) & 0xFFFF;
    }

    /** The class that declares a resolved field. */
    Class<?> holder(Object member) throws IllegalAccessException {
        return (Class<?>) holderField.get(member);
    }

    /** The class that declares a resolved method; resolution names the inheriting class for a default method. */
    Class<?> methodHolder(Object member) throws Throwable {
        holderField.set(member, null);
        call(nativeMethod("expand"), null, member);
        return holder(member);
    }

    private Object member(int kind, Class<?> holder, String name, String descriptor)
            throws ReflectiveOperationException {
        int sort = kind <= PUT_STATIC ? IS_FIELD : name.equals("<init>") ? IS_CONSTRUCTOR : IS_METHOD;
        Object member = newMember.newInstance();
        holderField.set(member, holder);
        nameField.set(member, name);
        typeField.set(member, descriptor);
        flagsField.setInt(member, sort | kind << KIND_SHIFT);
        return member;
    }

    private Object resolve(Object member, Class<?> caller, boolean speculative) throws Throwable {
        switch (resolve.getParameterCount()) {
            case 2:
                return call(resolve, null, member, caller);
            case 3:
                return call(resolve, null, member, caller, speculative);
            default:
                return call(resolve, null, member, caller, 0, speculative);
        }
    }
}
