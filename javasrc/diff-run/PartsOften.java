/** Differs between the engines in many places, and last of all in its exit status. */
public class PartsOften {
    public static void main(String[] arguments) {
        boolean isOurs = System.getProperty("java.vm.name").contains("classproof");
        for (int line = 0; line < 8; line++) {
            System.out.println("the same " + line);
            System.out.println(line + " " + isOurs);
        }
        System.exit(isOurs ? 3 : 4);
    }
}
