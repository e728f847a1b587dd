package classproof.oracle;

import java.lang.invoke.MethodHandles.Lookup;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * What a generated program asks of a kit: to do something with a class, by name and with the program's own rights.
 * Each kit answers with one line, which the program notes.
 */
record Errand(Lookup caller, String className, String detail) {
    /** The caller's loader, or for a class in a module layer the nearest above it. */
    CaseLoader caseLoader() {
        ClassLoader loader = caller.lookupClass().getClassLoader();
        while (!(loader instanceof CaseLoader)) {
            loader = loader.getParent();
        }
        return (CaseLoader) loader;
    }

    Scene scene() {
        return caseLoader().scene;
    }

    Class<?> load() throws ClassNotFoundException {
        return Class.forName(className, false, caller.lookupClass().getClassLoader());
    }

    /** The first class file of that name in the scene. */
    byte[] bytes() throws ClassNotFoundException {
        for (CaseLoader loader : scene().caseLoaders()) {
            if (loader.classes.containsKey(className)) {
                return loader.classes.get(className);
            }
        }
        throw new ClassNotFoundException(className);
    }

    /** A member is given as NAME:DESCRIPTOR. */
    String memberName() {
        return detail.substring(0, detail.indexOf(':'));
    }

    String descriptor() {
        return detail.substring(detail.indexOf(':') + 1);
    }

    static String describe(Object value) {
        if (value instanceof Class<?> type) {
            ClassLoader loader = type.getClassLoader();
            return type.getName() + (loader == null ? "" : " of " + loader.getName());
        }
        boolean isPlain = value == null || value instanceof String || value instanceof Number || value instanceof Boolean;
        return isPlain ? String.valueOf(value) : "a " + describe(value.getClass());
    }

    /** For the lists that the JVM gives in no fixed order. */
    static String sorted(Object[] values) {
        return Arrays.stream(values).map(String::valueOf).sorted().collect(Collectors.joining(", "));
    }

    static String inOrder(Class<?>[] classes) {
        return classes == null ? "null" : Arrays.stream(classes).map(Errand::describe).collect(Collectors.joining(", "));
    }
}
