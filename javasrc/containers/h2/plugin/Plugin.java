/** Its helper is fetched from the table only when it is first used. */
public class Plugin {
    static class Helper {
        static final String LOADER = Helper.class.getClassLoader().getName();
    }

    @Override
    public String toString() {
        return "plugin from loader " + Helper.LOADER;
    }
}
