package workload;

import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.slf4j.LoggerFactory;

/** Fetches a page from its own server, and logs it. */
public class Main {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("done".getBytes());
            exchange.close();
        });
        server.start();
        try (CloseableHttpClient client = HttpClients.createDefault()) {
            HttpGet request = new HttpGet("http://127.0.0.1:" + server.getAddress().getPort());
            String page = client.execute(request, new BasicHttpClientResponseHandler());
            LoggerFactory.getLogger(Main.class).info("workload {}", page);
        } finally {
            server.stop(0);
        }
    }
}
