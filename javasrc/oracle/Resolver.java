package classproof.oracle;

import java.io.IOException;
import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the JVM resolve the references of a class without running it. A few checks are made only by a running
 * instruction; those are inferred here from what the JVM resolved, and have no message.
 */
final class Resolver {
    // How a failure is known.
    private static final int THROWN = 1;
    private static final int INFERRED = 2;
    private static final int UNKNOWN = 3;

    private static final int SYNTHETIC_BRIDGE = 0x1040;

    private final Linker linker;
    private final Constructor<Lookup> newLookup = Linker.opened(Lookup.class.getDeclaredConstructor(Class.class));
    private final Method checkClass = Linker.opened(Lookup.class.getDeclaredMethod("checkSymbolicClass", Class.class));
    private final Method checkMember = Linker.opened(Lookup.class.getDeclaredMethod(
            "checkAccess", byte.class, Class.class, Class.forName("java.lang.invoke.MemberName")));
    private final Class<?> lambdaMaker = Class.forName("java.lang.invoke.InnerClassLambdaMetafactory");
    private final Constructor<?> newLambdaMaker = Linker.opened(lambdaMaker.getDeclaredConstructor(
            Lookup.class, MethodType.class, String.class, MethodType.class, MethodHandle.class, MethodType.class,
            boolean.class, Class[].class, MethodType[].class));
    private final Method validateLambda =
            Linker.opened(lambdaMaker.getSuperclass().getDeclaredMethod("validateMetafactoryArgs"));
    private final Method linkHandle;
    private final MethodHandle poolOf;
    private final MethodHandle classAt;

    /** Ends a reference with what the JVM did not itself throw for it. */
    @SuppressWarnings("serial")
    private static final class Verdict extends Exception {
        final int basis;

        Verdict(int basis, Throwable error) {
            super(error);
            this.basis = basis;
        }
    }

    Resolver(Linker linker) throws ReflectiveOperationException {
        this.linker = linker;
        linkHandle = linker.nativeMethod("linkMethodHandleConstant");
        // Opening the pool's package instead would let the classes on trial use it too.
        Lookup trusted = (Lookup) Linker.opened(Lookup.class.getDeclaredField("IMPL_LOOKUP")).get(null);
        Class<?> pool = Class.class.getDeclaredMethod("getConstantPool").getReturnType();
        poolOf = trusted.findVirtual(Class.class, "getConstantPool", MethodType.methodType(pool))
                .asType(MethodType.methodType(Object.class, Class.class));
        classAt = trusted.findVirtual(pool, "getClassAt", MethodType.methodType(Class.class, int.class))
                .asType(MethodType.methodType(Class.class, Object.class, int.class));
    }

    /** Writes how each reference fails, or 0. A reference fails at its first probe that does. */
    void answer(Class<?> caller, Probe[][] references, Wire wire) throws IOException {
        wire.writeInt(references.length);
        for (Probe[] reference : references) {
            int basis = 0;
            Throwable error = null;
            try {
                for (Probe probe : reference) {
                    resolve(caller, probe);
                }
            } catch (Verdict verdict) {
                basis = verdict.basis;
                error = verdict.getCause();
            } catch (Throwable thrown) {
                basis = THROWN;
                error = thrown;
            }
            wire.writeInt(basis);
            if (error != null) {
                wire.writeThrown(error, false);
            }
        }
    }

    private void resolve(Class<?> caller, Probe probe) throws Throwable {
        if (probe.sort == Probe.TYPES) {
            type(caller, probe.descriptor);
            return;
        } else if (probe.sort == Probe.SELECTION) {
            select(caller, probe);
            return;
        } else if (probe.sort == Probe.BODY) {
            Class<?> made = ((MethodType) type(caller, probe.siteType)).returnType();
            Object method = linker.resolve(Linker.INVOKE_INTERFACE, made, probe.name, probe.descriptor, null);
            infer(Modifier.isAbstract(linker.modifiers(method)), new AbstractMethodError());
            return;
        }
        Class<?> named = (Class<?>) classAt.invokeExact((Object) poolOf.invokeExact(caller), probe.classIndex);
        if (probe.sort == Probe.NEW) {
            infer(Modifier.isAbstract(named.getModifiers()), new InstantiationError());
        } else if (probe.sort == Probe.MEMBER) {
            checkTag(named, probe);
            use(caller, named, probe);
        } else if (probe.sort == Probe.HANDLE) {
            checkTag(named, probe);
            Object type = type(caller, probe.descriptor);
            member(caller, named, probe);
            Linker.call(linkHandle, null, caller, probe.kind, named, probe.name, type);
        } else if (probe.sort == Probe.LAMBDA) {
            Object type = type(caller, probe.descriptor);
            validateLambda(caller, probe, Linker.call(linkHandle, null, caller, probe.kind, named, probe.name, type));
        }
    }

    /** Stops short of making the lambda, since that would initialise its interface. */
    private void validateLambda(Class<?> caller, Probe probe, Object target) throws Throwable {
        try {
            validateLambda.invoke(newLambdaMaker.newInstance(newLookup.newInstance(caller),
                    type(caller, probe.siteType), probe.lambdaName, type(caller, probe.erasedType), target,
                    type(caller, probe.dynamicType), false, new Class<?>[0], new MethodType[0]));
        } catch (InvocationTargetException thrown) {
            infer(thrown.getCause() instanceof LambdaConversionException, new BootstrapMethodError());
            throw thrown.getCause();
        }
    }

    private static void infer(boolean isBroken, LinkageError error) throws Verdict {
        if (isBroken) {
            throw new Verdict(INFERRED, error);
        }
    }

    private static void checkTag(Class<?> named, Probe probe) throws Verdict {
        if (named.isInterface() ? probe.refusesInterface : probe.refusesClass) {
            throw new Verdict(INFERRED, new IncompatibleClassChangeError());
        }
    }

    /** What an instruction does with a field or a method before it runs anything. */
    private void use(Class<?> caller, Class<?> named, Probe probe) throws Throwable {
        Object member = member(caller, named, probe);
        if (probe.kind > Linker.PUT_STATIC) {
            return;
        }
        try {
            // The JVM leaves a field's access to the class library here. Asking as a reader leaves finality out.
            Linker.call(checkMember, newLookup.newInstance(caller), (byte) Linker.GET_STATIC, named, member);
        } catch (IllegalAccessException inaccessible) {
            throw new Verdict(INFERRED, new IllegalAccessError());
        }
        int modifiers = linker.modifiers(member);
        if (Modifier.isStatic(modifiers) != (probe.kind == Linker.GET_STATIC || probe.kind == Linker.PUT_STATIC)) {
            throw new Verdict(INFERRED, new IncompatibleClassChangeError());
        }
        if (Modifier.isFinal(modifiers) && probe.kind >= Linker.PUT_FIELD) {
            infer(linker.holder(member) != caller || !probe.mayWriteFinal, new IllegalAccessError());
        }
    }

    /** The resolved member, or null for a method that method handles treat in a way of their own. */
    private Object member(Class<?> caller, Class<?> named, Probe probe) throws Throwable {
        if (probe.kind == Linker.INVOKE_VIRTUAL) {
            if (named.isArray() && probe.name.equals("clone") && probe.descriptor.equals("()Ljava/lang/Object;")) {
                return null;
            } else if (isSignaturePolymorphic(named, probe.name)) {
                type(caller, probe.descriptor);
                return null;
            }
        }
        try {
            return linker.resolve(probe.kind, named, probe.name, probe.descriptor, caller);
        } catch (LinkageError failure) {
            try {
                linker.link(named);
            } catch (Throwable unlinkable) {
                // An instruction would look the member up without linking its class, which cannot be asked for.
                throw new Verdict(UNKNOWN, unlinkable);
            }
            if (isSelectedInObject(probe, failure)) {
                return null;
            }
            throw failure;
        }
    }

    /**
     * After resolving an interface method, the JVM here also selects one as if the interface were the receiver's class.
     * That finds the protected methods of Object first, which no real receiver would leave as they are.
     */
    private static boolean isSelectedInObject(Probe probe, LinkageError failure) {
        return probe.kind == Linker.INVOKE_INTERFACE && failure instanceof IllegalAccessError
                && (probe.name.equals("clone") || probe.name.equals("finalize"))
                && !String.valueOf(failure.getMessage()).contains("tried to access");
    }

    private static boolean isSignaturePolymorphic(Class<?> holder, String name) {
        if (holder != MethodHandle.class && !holder.getName().equals("java.lang.invoke.VarHandle")) {
            return false;
        }
        try {
            return Modifier.isNative(holder.getMethod(name, Object[].class).getModifiers());
        } catch (NoSuchMethodException ordinary) {
            return false;
        }
    }

    /** Looks for the method that a call on an instance of {@code receiver} would run. */
    private void select(Class<?> receiver, Probe probe) throws Throwable {
        Object method;
        try {
            method = linker.resolve(Linker.INVOKE_VIRTUAL, receiver, probe.name, probe.descriptor, null);
        } catch (IncompatibleClassChangeError isStatic) {
            throw new Verdict(UNKNOWN, isStatic);
        }
        int modifiers = linker.modifiers(method);
        if (Modifier.isPrivate(modifiers) || probe.isForeign && !Modifier.isAbstract(modifiers)) {
            throw new Verdict(UNKNOWN, new LinkageError("resolution finds a method that may not override it"));
        }
        infer(probe.ofInterface && !Modifier.isPublic(modifiers), new IllegalAccessError());
        infer(Modifier.isAbstract(modifiers), new AbstractMethodError());
        if ((modifiers & SYNTHETIC_BRIDGE) == SYNTHETIC_BRIDGE) {
            // Where no one default method applies, the JVM makes up a method that throws.
            String holder = ";".concat(linker.methodHolder(method).getName()).concat(";");
            infer(!probe.declarers.contains(holder), new IncompatibleClassChangeError());
        }
    }

    /** The MethodType of a method descriptor or the Class of a field descriptor, with its classes resolved. */
    private Object type(Class<?> caller, String descriptor) throws Throwable {
        List<Class<?>> types = new ArrayList<>();
        for (int start = 0, end; start < descriptor.length(); start = end) {
            for (end = start; descriptor.charAt(end) == '['; ) {
                end++;
            }
            end = (descriptor.charAt(end) == 'L' ? descriptor.indexOf(';', end) : end) + 1;
            if ("()".indexOf(descriptor.charAt(start)) < 0) {
                types.add(fieldType(caller, descriptor.substring(start, end)));
            }
        }
        Class<?> last = types.remove(types.size() - 1);
        return descriptor.startsWith("(") ? MethodType.methodType(last, types) : last;
    }

    private Class<?> fieldType(Class<?> caller, String descriptor) throws Throwable {
        if (descriptor.length() == 1) {
            return MethodType.fromMethodDescriptorString("()".concat(descriptor), null).returnType();
        }
        String name = descriptor.startsWith("L") ? descriptor.substring(1, descriptor.length() - 1) : descriptor;
        try {
            Class<?> type = Class.forName(name.replace('/', '.'), false, caller.getClassLoader());
            Class<?> element = type;
            while (element.isArray()) {
                element = element.getComponentType();
            }
            Linker.call(checkClass, newLookup.newInstance(caller), element);
            return type;
        } catch (ClassNotFoundException absent) {
            throw new NoClassDefFoundError(name);
        } catch (IllegalAccessException inaccessible) {
            throw new Verdict(INFERRED, new IllegalAccessError());
        }
    }
}
