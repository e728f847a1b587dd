package user;

import library.Library;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;

public class Activator implements BundleActivator {
    @Override
    public void start(BundleContext context) {
        String provider = FrameworkUtil.getBundle(Library.class).getSymbolicName();
        System.out.println(context.getBundle().getSymbolicName() + " has library " + Library.version() + " from "
                + provider);
    }

    @Override
    public void stop(BundleContext context) {}
}
