package workload;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.vertx.http.HttpServer;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.net.URI;
import org.apache.commons.text.WordUtils;

/** Serves one page, and fetches it. */
@QuarkusMain
public class Main implements QuarkusApplication {
    @Path("/title")
    public static class Titles {
        @GET
        public String title() {
            return WordUtils.capitalize("a short title") + ": workload done";
        }
    }

    @Inject HttpServer server;

    @Override
    public int run(String... args) throws Exception {
        try (InputStream body = URI.create("http://127.0.0.1:" + server.getPort() + "/title").toURL().openStream()) {
            body.transferTo(System.out);
        }
        return 0;
    }
}
