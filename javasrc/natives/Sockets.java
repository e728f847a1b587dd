import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketOption;
import java.util.Comparator;
import jdk.net.ExtendedSocketOptions;

/** The sockets of java.net, between threads of this program. */
public class Sockets {
    static final InetAddress HERE = InetAddress.getLoopbackAddress();

    public static void main(String[] arguments) throws Exception {
        streams();
        datagrams();
        Show.value("by name", () -> InetAddress.getAllByName("localhost"));
        Show.value("by address", () -> InetAddress.getByAddress(HERE.getAddress()).getHostName());
        Show.value("interfaces", () -> NetworkInterface.networkInterfaces().toList());
        var loopback = NetworkInterface.getByInetAddress(HERE);
        Show.value("loopback",
                () -> loopback.getInterfaceAddresses() + " " + loopback.getMTU() + " " + loopback.isUp());
        Show.value("flags", () -> loopback.isLoopback() + " " + loopback.isVirtual() + loopback.getHardwareAddress());
        Show.value("by index",
                () -> NetworkInterface.getByIndex(loopback.getIndex()) + " " + NetworkInterface.getByName("?"));
    }

    static void streams() throws Exception {
        var server = new ServerSocket(0, 5, HERE);
        Show.value("in use", () -> new ServerSocket(server.getLocalPort(), 5, HERE));
        var accepting = Show.meanwhile(server::accept);
        var client = new Socket(HERE, server.getLocalPort());
        Socket accepted = accepting.get();
        Show.value("peers", () -> accepted.getPort() == client.getLocalPort() ? accepted.getInetAddress() : null);
        options(client);
        var received = Show.meanwhile(() -> accepted.getInputStream().readAllBytes().length);
        client.getOutputStream().write(new byte[3_000_000]);
        client.shutdownOutput();
        Show.value("received", received::get);
        client.setSoTimeout(20);
        Show.value("time-out", client.getInputStream()::read);
        accepted.setSoLinger(true, 0);
        accepted.close();
        Show.value("reset", client.getInputStream()::read);
        accepting = Show.meanwhile(server::accept);
        server.close();
        Show.value("closed while accepting", accepting::get);
        try (var silent = new Socket()) {
            silent.bind(new InetSocketAddress(HERE, 0));
            Show.value("refused", () -> new Socket(HERE, silent.getLocalPort()));
        }
    }

    static void options(Socket socket) throws Exception {
        socket.setTcpNoDelay(true);
        socket.setSoLinger(true, 7);
        socket.setSendBufferSize(50_000);
        socket.setReceiveBufferSize(60_000);
        socket.setTrafficClass(0x11);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 99);
        socket.supportedOptions().stream().sorted(Comparator.comparing(SocketOption::name))
                .forEach(option -> Show.value(option.name(), () -> socket.getOption(option)));
    }

    static void datagrams() throws Exception {
        try (var first = new DatagramSocket(0, HERE); var second = new DatagramSocket(0, HERE)) {
            var packet = new DatagramPacket(new byte[3], 3);
            var received = Show.meanwhile(() -> {
                second.receive(packet);
                return packet.getData();
            });
            first.send(new DatagramPacket(new byte[] {1, 2, 3, 4}, 4, second.getLocalSocketAddress()));
            Show.value("datagram", received::get);
            Show.value("sender", () -> packet.getSocketAddress().equals(first.getLocalSocketAddress()));
            first.supportedOptions().stream().sorted(Comparator.comparing(SocketOption::name))
                    .forEach(option -> Show.value(option.name(), () -> first.getOption(option)));
            // Once connected to itself, the second takes no datagram from the first.
            second.connect(second.getLocalSocketAddress());
            first.connect(second.getLocalSocketAddress());
            first.send(new DatagramPacket(new byte[1], 1));
            Show.action("unreachable", () -> first.receive(packet));
            first.disconnect();
            first.setSoTimeout(20);
            Show.action("time-out", () -> first.receive(packet));
        }
    }
}
