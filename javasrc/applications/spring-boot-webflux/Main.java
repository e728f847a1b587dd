package workload;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Posts validated JSON to its own reactive server. */
@SpringBootApplication
public class Main {
    public record Job(@NotBlank String name) {}

    @RestController
    public static class Jobs {
        @PostMapping("/jobs")
        public Mono<String> finish(@Valid @RequestBody Job job) {
            return Mono.just(job.name() + " done");
        }
    }

    public static void main(String[] args) {
        try (var context = SpringApplication.run(Main.class, "--server.address=127.0.0.1", "--server.port=0")) {
            String port = context.getEnvironment().getRequiredProperty("local.server.port");
            var response = WebClient.create("http://127.0.0.1:" + port).post().uri("/jobs")
                    .bodyValue(new Job("workload")).retrieve();
            System.out.println(response.bodyToMono(String.class).block(Duration.ofSeconds(60)));
        }
    }
}
