/** Which method a virtual call selects, for every chain of four classes over two packages, old and new. */
public class Overriding {
    /** A private method in the chain can crash HotSpot, if an old class follows it. */
    private static final int[] ACCESS = {Assembled.PUBLIC, 0};
    private static final int[] VERSIONS = {50, 51};
    /** The ways to declare the method in a subclass: its package, its access and its class's version. */
    private static final int WAYS = 2 * ACCESS.length * VERSIONS.length;

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (int topAccess : new int[] {Assembled.PUBLIC, Assembled.PROTECTED, 0}) {
            for (int chain = 0; chain < WAYS * WAYS * WAYS; chain++) {
                System.out.print(selected(topAccess, chain) + (chain % (WAYS * WAYS) == 0 ? "\n" : ""));
            }
        }
    }

    private static Object selected(int topAccess, int chain) throws ReflectiveOperationException {
        Assembled.Loader loader = new Assembled.Loader();
        String name = "x/C0";
        Assembled top = withMethod(new Assembled(50, name, "java/lang/Object"), topAccess, 0);
        int who = top.method(name, "who", "()Ljava/lang/String;");
        top.declare(Assembled.PUBLIC, "toString", "()Ljava/lang/String;", 0x2a, 0xb6, who >> 8, who, 0xb0);
        Class<?> lowest = loader.define(top);
        for (int level = 1, ways = chain; level <= 3; level++, ways /= WAYS) {
            int way = ways % WAYS;
            String superName = name;
            name = (way % 2 == 0 ? "x/C" : "y/C") + level;
            // Below a package-private top, HotSpot can crash on the subclass of an old class.
            int version = topAccess == 0 && level < 3 ? 51 : VERSIONS[way / 2 % 2];
            Assembled subclass = new Assembled(version, name, superName);
            lowest = loader.define(withMethod(subclass, ACCESS[way / 4], level));
        }
        return lowest.getConstructor().newInstance();
    }

    private static Assembled withMethod(Assembled holder, int access, int level) {
        return holder.declare(access, "who", "()Ljava/lang/String;", 0x12, holder.string("" + level), 0xb0);
    }
}
