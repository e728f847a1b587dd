import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import jdk.net.ExtendedSocketOptions;

/** Selectors, and channels of each kind, between threads of this program. */
public class SocketChannels {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] arguments) throws Exception {
        selecting();
        unixDomain();
        asynchronous();
        var server = HttpServer.create(ANY_PORT, 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(exchange.getRequestURI().toString().getBytes());
            exchange.close();
        });
        server.start();
        var page = new URI("http", null, ANY_PORT.getAddress().getHostAddress(), server.getAddress().getPort(), "/a",
                null, null);
        Show.value("HTTP",
                () -> new String(page.toURL().openConnection(Proxy.NO_PROXY).getInputStream().readAllBytes()));
        server.stop(0);
    }

    static void selecting() throws Exception {
        try (var selector = Selector.open(); var server = ServerSocketChannel.open().bind(ANY_PORT)) {
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            Show.value("nothing yet", () -> selector.selectNow() + " " + selector.select(20) + " " + server.accept());
            var selected = Show.meanwhile(selector::select);
            selector.wakeup();
            Show.value("woken", selected::get);
            selected = Show.meanwhile(selector::select);
            var client = SocketChannel.open(server.getLocalAddress());
            Show.value("acceptable", selected::get);
            var accepted = server.accept();
            var written = Show.meanwhile(() -> client.write(ByteBuffer.allocateDirect(8_000_000)));
            ByteBuffer received = ByteBuffer.allocateDirect(8_000_000);
            while (received.hasRemaining()) {
                accepted.read(received);
            }
            Show.value("one blocking write", written::get);
            var reading = Show.meanwhile(() -> client.read(received.clear()));
            client.close();
            Show.value("closed while reading", reading::get);
            Show.value("end", () -> accepted.read(received));
        }
    }

    static void unixDomain() throws Exception {
        var address = UnixDomainSocketAddress.of("socket");
        Show.value("missing", () -> SocketChannel.open(address));
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                var client = SocketChannel.open(address); var accepted = server.accept()) {
            Show.value("addresses", () -> accepted.getLocalAddress() + "," + accepted.getRemoteAddress());
            Show.value("bytes",
                    () -> client.write(ByteBuffer.allocate(5)) + " " + accepted.read(ByteBuffer.allocate(9)));
            Show.value("peer", () -> client.getOption(ExtendedSocketOptions.SO_PEERCRED));
        }
        var busy = UnixDomainSocketAddress.of("busy");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(busy, 1)) {
            var third = Show.meanwhile(
                    () -> List.of(SocketChannel.open(busy), SocketChannel.open(busy), SocketChannel.open(busy)));
            Show.value("queue full", third::isDone);
            server.accept();
            Show.value("room again", () -> third.get().size());
        }
        Show.value("too long", () -> SocketChannel.open(UnixDomainSocketAddress.of("x".repeat(107))));
    }

    static void asynchronous() throws Exception {
        try (var server = AsynchronousServerSocketChannel.open().bind(ANY_PORT);
                var client = AsynchronousSocketChannel.open()) {
            var accepted = server.accept();
            client.connect(server.getLocalAddress()).get();
            var read = accepted.get().read(ByteBuffer.allocate(9));
            Show.value("asynchronous", () -> client.write(ByteBuffer.allocate(5)).get() + " " + read.get());
        }
    }
}
