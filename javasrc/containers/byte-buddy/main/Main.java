import static net.bytebuddy.matcher.ElementMatchers.named;

import java.lang.invoke.MethodHandles;
import java.util.concurrent.Callable;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.auxiliary.AuxiliaryType;
import net.bytebuddy.implementation.bind.annotation.SuperCall;

/** Generates a subclass, and loads it into a new loader and into this one. */
public class Main {
    public static class Greeter {
        public String greet() {
            return "hello";
        }
    }

    public static class Louder {
        public static String intercept(@SuperCall Callable<String> original) throws Exception {
            return original.call() + "!";
        }
    }

    public static void main(String[] arguments) throws Exception {
        generate("Wrapped", ClassLoadingStrategy.Default.WRAPPER);
        generate("Injected", ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()));
    }

    static void generate(String name, ClassLoadingStrategy<ClassLoader> strategy) throws Exception {
        Class<? extends Greeter> type = new ByteBuddy(ClassFileVersion.JAVA_V17)
                .with(new AuxiliaryType.NamingStrategy.Enumerating("call"))
                .subclass(Greeter.class).name(name)
                .method(named("greet")).intercept(MethodDelegation.to(Louder.class))
                .make().load(Main.class.getClassLoader(), strategy).getLoaded();
        boolean isBeside = type.getClassLoader() == Main.class.getClassLoader();
        System.out.println(type.getName() + " says " + type.getConstructor().newInstance().greet() + " " + isBeside);
    }
}
