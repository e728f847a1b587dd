package workload;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestTemplate;

/** Serves JSON from Tomcat, and fetches it. */
@SpringBootApplication
public class Main {
    public record Status(String text) {}

    @RestController
    public static class Statuses {
        @GetMapping("/status/{name}")
        public Status status(@PathVariable String name) {
            return new Status(name + " done");
        }
    }

    public static void main(String[] args) {
        try (var context = SpringApplication.run(Main.class, "--server.address=127.0.0.1", "--server.port=0")) {
            String port = context.getEnvironment().getProperty("local.server.port");
            if (port == null) {
                throw new IllegalStateException("no server has started");
            }
            String url = "http://127.0.0.1:" + port + "/status/workload";
            System.out.println(new RestTemplate().getForObject(url, Status.class).text());
        }
    }
}
