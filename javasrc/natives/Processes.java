import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Child processes, their streams and their handles. */
public class Processes {
    static String outcome(ProcessBuilder builder) throws Exception {
        Process process = builder.start();
        return new String(process.getInputStream().readAllBytes()).strip() + " / " + process.waitFor();
    }

    static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", script);
    }

    public static void main(String[] arguments) throws Exception {
        Show.value("status", () -> outcome(shell("echo $0 out; echo error >&2; exit 3").redirectErrorStream(true)));
        var custom = shell("echo $ONLY $HOME; pwd").directory(new File("/"));
        custom.environment().clear();
        custom.environment().put("ONLY", "a=b");
        custom.environment().put("PATH", "/nowhere");
        Show.value("environment", () -> outcome(custom));
        Show.value("redirected", () -> outcome(shell("echo echo '$1'").redirectOutput(new File("script"))));
        Show.value("not executable", () -> outcome(new ProcessBuilder("./script")));
        new File("script").setExecutable(true);
        Show.value("no first line", () -> outcome(new ProcessBuilder("./script", "argument")));
        Show.value("missing", () -> outcome(new ProcessBuilder("no-such-program")));
        Show.value("missing folder", () -> outcome(shell("true").directory(new File("missing"))));
        pipes();
        handles();
    }

    static void pipes() throws Exception {
        Process cat = new ProcessBuilder("cat").start();
        var echoed = Show.meanwhile(() -> cat.getInputStream().readAllBytes().length);
        try (var input = cat.getOutputStream()) {
            input.write(new byte[1_000_000]);
        }
        Show.value("more than a pipe holds", echoed::get);
        outcome(new ProcessBuilder("mkfifo", "fifo"));
        var read = Show.meanwhile(() -> new FileInputStream("fifo").read());
        new FileOutputStream("fifo").write(42);
        Show.value("named pipe", read::get);
        Files.delete(Path.of("fifo"));
    }

    static void handles() throws Exception {
        Process child = new ProcessBuilder("sleep", "30").start();
        Show.value("running", () -> child.waitFor(50, TimeUnit.MILLISECONDS) + " " + child.toHandle().isAlive());
        var info = child.info();
        Show.value("info",
                () -> new Object[] {info.command(), info.commandLine(), info.arguments().get(), info.user()});
        Show.value("parent", () -> child.toHandle().parent().get().equals(ProcessHandle.current()));
        Show.value("children", () -> ProcessHandle.current().children().anyMatch(child.toHandle()::equals));
        child.destroy();
        Show.value("destroyed", () -> child.onExit().get().exitValue() + " " + child.toHandle().isAlive());
    }
}
