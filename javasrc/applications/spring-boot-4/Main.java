package workload;

import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** Prints a row of an auto-configured database as JSON. */
@SpringBootApplication
public class Main {
    public record Status(String text) {}

    @Repository
    public static class Statuses {
        private final JdbcClient database;

        Statuses(JdbcClient database) {
            this.database = database;
        }

        @Transactional
        public Status first() {
            return database.sql("select text from status").query(Status.class).single();
        }
    }

    @Bean
    CommandLineRunner printer(Statuses statuses, JsonMapper json) {
        return args -> System.out.println(json.writeValueAsString(statuses.first()));
    }

    public static void main(String[] args) {
        SpringApplication.run(Main.class).close();
    }
}
