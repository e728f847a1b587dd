package classproof.oracle;

import java.io.IOException;

/** One of the things that resolving a reference takes. See Probe in src/oracle/probe.rs. */
final class Probe {
    static final int CLASS = 1;
    static final int NEW = 2;
    static final int TYPES = 3;
    static final int MEMBER = 4;
    static final int HANDLE = 5;
    static final int SELECTION = 6;
    static final int LAMBDA = 7;
    static final int BODY = 8;

    final int sort;
    /** An index in the pool of the class that holds the reference. */
    int classIndex;
    /** A kind of reference, as for a method handle. */
    int kind;
    /** Whether a class where the entry's tag promises an interface is an error, and the reverse. */
    boolean refusesClass;
    boolean refusesInterface;
    boolean mayWriteFinal;
    boolean ofInterface;
    boolean isForeign;
    String name;
    String descriptor;
    /** The binary names of the supertypes whose class files declare the method, each between semicolons. */
    String declarers;
    /** The descriptor of a lambda's call site, and the name and the two descriptors of its interface's method. */
    String siteType;
    String lambdaName;
    String erasedType;
    String dynamicType;

    Probe(Wire wire) throws IOException {
        sort = wire.readTag();
        if (sort == TYPES) {
            descriptor = wire.readText();
        } else if (sort == SELECTION) {
            ofInterface = wire.readFlag();
            isForeign = wire.readFlag();
            name = wire.readText();
            descriptor = wire.readText();
            declarers = wire.readName();
        } else if (sort == BODY) {
            siteType = wire.readText();
            name = wire.readText();
            descriptor = wire.readText();
        } else {
            classIndex = wire.readInt();
        }
        if (sort == MEMBER || sort == HANDLE || sort == LAMBDA) {
            kind = wire.readTag();
            refusesClass = wire.readFlag();
            refusesInterface = wire.readFlag();
            mayWriteFinal = wire.readFlag();
            name = wire.readText();
            descriptor = wire.readText();
        }
        if (sort == LAMBDA) {
            lambdaName = wire.readText();
            siteType = wire.readText();
            erasedType = wire.readText();
            dynamicType = wire.readText();
        }
    }

    /** The references of one class. */
    static Probe[][] readAll(Wire wire) throws IOException {
        Probe[][] references = new Probe[wire.readInt()][];
        for (int i = 0; i < references.length; i++) {
            references[i] = new Probe[wire.readInt()];
            for (int j = 0; j < references[i].length; j++) {
                references[i][j] = new Probe(wire);
            }
        }
        return references;
    }
}
