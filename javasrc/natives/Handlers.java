import java.lang.reflect.Proxy;
import java.util.concurrent.CountDownLatch;

/** A program with a handler of its own may wait for nothing but a signal. javac warns of any direct use of it. */
public class Handlers {
    public static void main(String[] arguments) throws Exception {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        var received = new CountDownLatch(1);
        Object counter = Proxy.newProxyInstance(null, new Class<?>[] {handler}, (proxy, method, parameters) -> {
            System.out.println("received " + parameters[0]);
            received.countDown();
            return null;
        });
        for (String name : new String[] {"NONE", "KILL", "SEGV", "TERM"}) {
            Show.action(name, () -> signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), counter));
        }
        System.out.println("waiting");
        received.await();
    }
}
