package workload;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.launch.Framework;

/** Installs every bundle of a folder in Felix, and starts them. */
public class Main {
    public static void main(String[] args) throws Exception {
        Framework framework = new FrameworkFactory().newFramework(Map.of());
        framework.start();
        try {
            File[] jars = new File(args[0]).listFiles();
            Arrays.sort(jars);
            List<Bundle> bundles = new ArrayList<>();
            for (File jar : jars) {
                bundles.add(framework.getBundleContext().installBundle(jar.toURI().toString()));
            }
            for (Bundle bundle : bundles) {
                bundle.start();
            }
        } finally {
            framework.stop();
        }
    }
}
