package workload;

import org.apache.logging.log4j.LogManager;

/** Only log4j2.xml names the plug-ins that lay its message out. */
public class Main {
    public static void main(String[] args) {
        LogManager.getLogger(Main.class).info("workload done");
    }
}
