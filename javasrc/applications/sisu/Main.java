package workload;

import com.google.inject.Guice;
import javax.inject.Inject;
import javax.inject.Named;
import org.apache.commons.text.WordUtils;
import org.eclipse.sisu.space.BeanScanning;
import org.eclipse.sisu.space.SpaceModule;
import org.eclipse.sisu.space.URLClassSpace;
import org.eclipse.sisu.wire.WireModule;

/** Only Sisu's index names the component that uses its library. */
public class Main {
    public interface Formatter {
        String format(String text);
    }

    @Named
    public static class Capitals implements Formatter {
        @Override
        public String format(String text) {
            return WordUtils.capitalize(text);
        }
    }

    @Inject
    Formatter formatter;

    public static void main(String[] args) {
        var components = new SpaceModule(new URLClassSpace(Main.class.getClassLoader()), BeanScanning.INDEX, false);
        var injector = Guice.createInjector(new WireModule(components, binder -> binder.bind(Main.class)));
        System.out.println(injector.getInstance(Main.class).formatter.format("a short title"));
        System.out.println("workload done");
    }
}
