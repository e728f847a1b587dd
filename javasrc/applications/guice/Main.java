package workload;

import com.google.gson.Gson;
import com.google.inject.AbstractModule;
import com.google.inject.Guice;
import com.google.inject.Provides;
import com.google.inject.matcher.Matchers;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Map;
import org.apache.commons.text.WordUtils;

/** Its libraries are used only by classes that the injector makes. */
public class Main {
    public interface Formatter {
        String format(String text);
    }

    @Singleton
    public static class JsonFormatter implements Formatter {
        @Inject
        Gson gson;

        @Override
        public String format(String text) {
            return gson.toJson(Map.of("title", WordUtils.capitalize(text)));
        }
    }

    static class Wiring extends AbstractModule {
        @Override
        protected void configure() {
            bind(Formatter.class).to(JsonFormatter.class);
            bindInterceptor(Matchers.subclassesOf(Formatter.class), Matchers.any(), call -> call.proceed());
        }

        @Provides
        Gson gson() {
            return new Gson();
        }
    }

    public static void main(String[] args) {
        System.out.println(Guice.createInjector(new Wiring()).getInstance(Formatter.class).format("a short title"));
        System.out.println("workload done");
    }
}
