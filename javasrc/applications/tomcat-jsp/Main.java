package workload;

import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.catalina.startup.Bootstrap;

/** Deploys a WAR in Tomcat, with the working folder as its base, and fetches one page. */
public class Main {
    public static void main(String[] args) throws Exception {
        Path home = Path.of(System.getProperty("catalina.home"));
        for (String file : new String[] {"conf/catalina.properties", "conf/web.xml"}) {
            Files.copy(home.resolve(file), Path.of(file));
        }
        Files.copy(Path.of(args[0]), Files.createDirectory(Path.of("webapps")).resolve("ROOT.war"));
        System.setProperty("catalina.base", Path.of("").toAbsolutePath().toString());
        Bootstrap tomcat = new Bootstrap();
        tomcat.start();
        MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
        ObjectName connector = beans.queryNames(new ObjectName("Catalina:type=Connector,*"), null).iterator().next();
        URI page = URI.create("http://127.0.0.1:" + beans.getAttribute(connector, "localPort") + "/title");
        try (InputStream body = page.toURL().openStream()) {
            body.transferTo(System.out);
        } finally {
            tomcat.stop();
        }
        System.exit(0);
    }
}
