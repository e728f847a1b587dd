package workload;

import freemarker.template.Configuration;
import freemarker.template.Template;
import freemarker.template.TemplateException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URL;
import java.util.Map;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Serves a template from a servlet that the container makes. */
public class Main {
    public static class Page extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            Template template = new Template("page", "${name} done", new Configuration(Configuration.VERSION_2_3_33));
            try {
                template.process(Map.of("name", "workload"), response.getWriter());
            } catch (TemplateException cause) {
                throw new IOException(cause);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
        context.addServlet(Page.class, "/");
        server.setHandler(context);
        server.start();
        int port = ((ServerConnector) server.getConnectors()[0]).getLocalPort();
        var connection = new URL("http://127.0.0.1:" + port).openConnection();
        connection.setReadTimeout(30_000);
        System.out.println(new String(connection.getInputStream().readAllBytes()));
        server.stop();
    }
}
