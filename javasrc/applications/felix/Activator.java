package workload;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.text.WordUtils;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** Uses what its bundle imports and requires. */
public class Activator implements BundleActivator {
    @Override
    public void start(BundleContext context) throws Exception {
        new TarArchiveOutputStream(new ByteArrayOutputStream()).close();
        System.out.println(new ObjectMapper().writeValueAsString(List.of(WordUtils.capitalize("a"), "workload done")));
    }

    @Override
    public void stop(BundleContext context) {}
}
