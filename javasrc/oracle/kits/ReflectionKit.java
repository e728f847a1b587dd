package classproof.oracle;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Core reflection: what it links, what it initialises, and what it selects. */
public final class ReflectionKit {
    /** More calls than JDK 17 makes before it generates an accessor. */
    private static final int MANY_CALLS = 18;

    private ReflectionKit() {}

    public static String ask(Lookup caller, String className, String question) throws ReflectiveOperationException {
        Class<?> type = new Errand(caller, className, question).load();
        return switch (question) {
            case "identity" -> Errand.describe(type) + " " + type.getModifiers() + " " + type.getModule().getName();
            case "supertypes" -> Errand.describe(type.getSuperclass()) + "; " + Errand.inOrder(type.getInterfaces());
            case "methods" -> Errand.sorted(type.getDeclaredMethods());
            case "fields" -> Errand.sorted(type.getFields());
            case "constructors" -> Errand.sorted(type.getDeclaredConstructors());
            case "nest" -> Errand.describe(type.getNestHost()) + "; " + Errand.inOrder(type.getNestMembers());
            case "nestmate" -> String.valueOf(type.isNestmateOf(caller.lookupClass()));
            case "outer" -> Errand.describe(type.getDeclaringClass()) + " " + type.getSimpleName();
            case "inner" -> Errand.inOrder(type.getDeclaredClasses());
            case "permitted" -> Errand.inOrder(type.getPermittedSubclasses());
            case "assignable" -> String.valueOf(type.isAssignableFrom(caller.lookupClass()));
            case "array" -> describeArray(Array.newInstance(type, 1, 1).getClass());
            case "instance" -> Errand.describe(instance(type));
            case "access" -> Errand.describe(caller.accessClass(type));
            case "initialise" -> Errand.describe(caller.ensureInitialized(type));
            default -> throw new IllegalArgumentException(question);
        };
    }

    private static String describeArray(Class<?> array) throws ClassNotFoundException {
        boolean isFound = Class.forName(array.getName(), true, array.getClassLoader()) == array;
        return Errand.describe(array) + " " + array.getModifiers() + " " + isFound;
    }

    public static String read(Lookup caller, String className, String member) throws ReflectiveOperationException {
        Errand errand = new Errand(caller, className, member);
        Class<?> type = errand.load();
        Field field = accessible(declaringField(type, errand.memberName()));
        return Errand.describe(field.get(Modifier.isStatic(field.getModifiers()) ? null : instance(type)));
    }

    public static String call(Lookup caller, String className, String member) throws ReflectiveOperationException {
        return call(new Errand(caller, className, member), 1);
    }

    public static String callOften(Lookup caller, String className, String member) throws ReflectiveOperationException {
        return call(new Errand(caller, className, member), MANY_CALLS);
    }

    /** Calls the topmost declaration among the superclasses, so that there is something to select. */
    private static String call(Errand errand, int times) throws ReflectiveOperationException {
        Class<?> type = errand.load();
        int parameters = errand.descriptor().startsWith("()") ? 0 : 1;
        Method topmost = null;
        for (Class<?> above = type; above != null && above != Object.class; above = above.getSuperclass()) {
            for (Method method : above.getDeclaredMethods()) {
                if (method.getName().equals(errand.memberName()) && method.getParameterCount() == parameters) {
                    topmost = method;
                }
            }
        }
        if (topmost == null) {
            return "no such method";
        }
        Object receiver = Modifier.isStatic(topmost.getModifiers()) ? null : instance(type);
        for (int call = 0; call < times; call++) {
            accessible(topmost).invoke(receiver, new Object[parameters]);
        }
        return "called";
    }

    private static Field declaringField(Class<?> type, String name) throws NoSuchFieldException {
        try {
            return type.getDeclaredField(name);
        } catch (NoSuchFieldException notItsOwn) {
            return type.getField(name);
        }
    }

    static Object instance(Class<?> type) throws ReflectiveOperationException {
        return accessible(type.getDeclaredConstructor()).newInstance();
    }

    /** Runs the actions that the generator gave a type to do with its own rights. */
    static String runScripts(Class<?> type) throws ReflectiveOperationException {
        accessible(type.getDeclaredMethod("staticScript")).invoke(null);
        if (!Modifier.isAbstract(type.getModifiers())) {
            accessible(type.getDeclaredMethod("script")).invoke(instance(type));
        }
        return Errand.describe(type);
    }

    private static <T extends AccessibleObject> T accessible(T member) {
        member.setAccessible(true);
        return member;
    }
}
