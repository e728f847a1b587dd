package workload;

import io.micronaut.context.ApplicationContext;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.runtime.Micronaut;
import io.micronaut.runtime.server.EmbeddedServer;
import jakarta.inject.Singleton;
import java.io.InputStream;
import java.util.Map;
import org.apache.commons.text.WordUtils;

/** Serves JSON from Netty, and fetches it. */
public class Main {
    @Singleton
    public static class Editor {
        String edit(String text) {
            return WordUtils.capitalize(text);
        }
    }

    @Controller
    public static class Titles {
        private final Editor editor;

        Titles(Editor editor) {
            this.editor = editor;
        }

        @Get("/title")
        public Map<String, String> title() {
            return Map.of(editor.edit("a short title"), "workload done");
        }
    }

    public static void main(String[] args) throws Exception {
        try (ApplicationContext context = Micronaut.run(Main.class);
                InputStream body = context.getBean(EmbeddedServer.class).getURI().resolve("/title").toURL().openStream()) {
            body.transferTo(System.out);
        }
    }
}
