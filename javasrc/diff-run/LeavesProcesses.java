/** Starts a child, a grandchild and an orphan in a session of its own. Each sleeps for the time that is given. */
public class LeavesProcesses {
    public static void main(String[] arguments) throws Exception {
        String sleep = "sleep " + arguments[0];
        new ProcessBuilder("sh", "-c", "(setsid " + sleep + " &); " + sleep + " & exec " + sleep).start();
        System.out.println("started");
        Thread.sleep(Long.parseLong(arguments[1]));
    }
}
