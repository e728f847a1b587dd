package workload;

import com.google.gson.Gson;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import javax.inject.Named;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.text.WordUtils;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/** Each of its libraries is used by a bean that Spring finds in another way. */
@SpringBootApplication
public class Main {
    @Component
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Step {}

    @Step
    public static class Title {
        @Value("${report.title}")
        String text;

        String capitalised() {
            return WordUtils.capitalize(text);
        }
    }

    @Named
    @Profile("table")
    public static class Table implements CommandLineRunner {
        @Override
        public void run(String... args) {
            System.out.println(CSVFormat.DEFAULT.format("tea", 2));
        }
    }

    @Bean
    CommandLineRunner printer(Title title, Table table, Gson gson) {
        return args -> System.out.println(gson.toJson(List.of(title.capitalised(), "workload done")));
    }

    public static void main(String[] args) {
        SpringApplication.run(Main.class).close();
    }
}
