import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** The platform's management beans, as far as two virtual machines can agree. */
public class Beans {
    public static void main(String[] arguments) throws Exception {
        var runtime = ManagementFactory.getRuntimeMXBean();
        Show.value("options", runtime::getInputArguments);
        Show.value("process", () -> runtime.getPid() == ProcessHandle.current().pid());
        Show.value("clock",
                () -> Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 9000);
        Show.value("classes", () -> ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 300);
        long before = collections();
        System.gc();
        Show.value("collected", () -> collections() > before);
        Show.value("heap", () -> ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 0);
        Show.value("pools",
                () -> ManagementFactory.getMemoryPoolMXBeans().stream().allMatch(pool -> pool.getPeakUsage() != null));
        var system = ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class);
        Show.value("system", () -> system.getMaxFileDescriptorCount() + " " + system.getAvailableProcessors());
        Show.value("used", () -> system.getProcessCpuTime() > 0 && system.getOpenFileDescriptorCount() >= 3);
        Show.value("option",
                () -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption("None"));
        var server = ManagementFactory.getPlatformMBeanServer();
        Show.value("server", () -> server.getAttribute(new ObjectName("java.lang:type=OperatingSystem"), "Name"));
        for (ObjectName name : server.queryNames(null, null)) {
            for (var attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException refusal) {
                    if (!(refusal.getCause() instanceof UnsupportedOperationException)) {
                        throw refusal;
                    }
                }
            }
        }
        deadlock();
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void start(String name, Show.Action body) {
        Thread thread = new Thread(() -> Show.action(name, body), name);
        thread.setDaemon(true);
        thread.start();
    }

    static void deadlock() throws Exception {
        Object monitor = new Object();
        var lock = new ReentrantLock();
        var both = new CyclicBarrier(2);
        start("first", () -> {
            synchronized (monitor) {
                both.await();
                lock.lock();
            }
        });
        start("second", () -> {
            lock.lock();
            both.await();
            synchronized (monitor) {
                lock.unlock();
            }
        });
        var threads = ManagementFactory.getThreadMXBean();
        do {
            Thread.sleep(50);
        } while (threads.findDeadlockedThreads() == null);
        Show.value("on monitors alone", threads::findMonitorDeadlockedThreads);
        Arrays.stream(threads.getThreadInfo(threads.findDeadlockedThreads(), true, true))
                .map(info -> String.join(" ", info.getThreadName(), info.getThreadState().name(),
                        info.getLockInfo().getClassName(), info.getLockOwnerName(),
                                info.getStackTrace()[0].getClassName(),
                        info.getLockedMonitors().length + " " + info.getLockedSynchronizers().length))
                .sorted().forEach(System.out::println);
        Show.value("no such thread", () -> threads.getThreadInfo(999_999));
    }
}
