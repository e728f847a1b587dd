package workload;

import org.slf4j.LoggerFactory;

/** Only logback.xml names the encoder that makes JSON of its message. */
public class Main {
    public static void main(String[] args) {
        LoggerFactory.getLogger(Main.class).info("workload done");
    }
}
