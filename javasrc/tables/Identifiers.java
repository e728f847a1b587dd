/** Prints one letter for each code point: S if it can start a Java identifier, P if it can only go on with one. */
public final class Identifiers {
    private Identifiers() {}

    public static void main(String[] arguments) {
        StringBuilder roles = new StringBuilder();
        for (int point = 0; point <= Character.MAX_CODE_POINT; point++) {
            roles.append(Character.isJavaIdentifierStart(point) ? 'S' : Character.isJavaIdentifierPart(point) ? 'P' : '-');
            roles.append('\n');
        }
        System.out.print(roles);
    }
}
