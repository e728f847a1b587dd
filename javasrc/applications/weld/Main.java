package workload;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import org.jsoup.Jsoup;

/** Fires an event at a bean that the container has discovered. */
public class Main {
    @ApplicationScoped
    public static class Printer {
        void print(@Observes String html) {
            System.out.println(Jsoup.parse(html).text());
        }
    }

    public static void main(String[] args) {
        try (SeContainer container = SeContainerInitializer.newInstance().initialize()) {
            container.getBeanManager().getEvent().fire("<p>workload <b>done</b>");
        }
    }
}
