package classproof.oracle;

import java.lang.invoke.MethodHandles.Lookup;
import java.util.StringJoiner;
import java.util.TreeSet;

/** Loaders that misbehave, what they are asked for, and what they have recorded. */
public final class LoaderKit {
    private LoaderKit() {}

    /** Has the caller's loader answer its next request for the class in this way, and later ones as it should. */
    public static String misbehave(Lookup caller, String className, String how) {
        Errand errand = new Errand(caller, className, how);
        CaseLoader loader = errand.caseLoader();
        loader.nextAnswers.put(className, () -> switch (how) {
            case "not found" -> throw new ClassNotFoundException("withheld");
            case "exception" -> throw new IllegalStateException("out of order");
            case "error" -> throw new AssertionError("out of order");
            case "linkage error" -> throw new UnsatisfiedLinkError("out of order");
            case "null" -> null;
            case "wrong class" -> String.class;
            case "re-enter" -> Class.forName(className, false, loader);
            case "own copy" -> loader.defineAs(className, errand.bytes());
            case "foreign copy" -> new DefinitionKit.Spare(loader).define(errand.bytes());
            case "define and throw" -> {
                loader.defineAs(className, errand.bytes());
                throw new ClassNotFoundException("on second thoughts");
            }
            case "define and answer another" -> {
                loader.defineAs(className, errand.bytes());
                yield new DefinitionKit.Spare(loader).define(errand.bytes());
            }
            default -> throw new IllegalArgumentException(how);
        });
        return how;
    }

    public static String recorded(Lookup caller, String className, String unused) {
        StringJoiner answers = new StringJoiner(", ");
        for (CaseLoader loader : new Errand(caller, className, unused).scene().caseLoaders()) {
            answers.add(Errand.describe(loader.recorded(className)));
        }
        return answers.toString();
    }

    /** The requests of this step for the program's own classes. The verifier makes some in no fixed order. */
    public static String requests(Lookup caller, String unusedName, String unused) {
        return String.join(", ", new TreeSet<>(new Errand(caller, unusedName, unused).scene().requestsInShortPackages()));
    }
}
