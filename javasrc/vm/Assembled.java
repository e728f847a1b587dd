import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;

/** Writes small classes that javac would refuse to. Each constant is added anew, so equal ones can have two indices. */
final class Assembled {
    static final int PUBLIC = 1;
    static final int PRIVATE = 2;
    static final int PROTECTED = 4;
    static final int STATIC = 8;

    private final ByteArrayOutputStream pool = new ByteArrayOutputStream();
    private final ByteArrayOutputStream methods = new ByteArrayOutputStream();
    private final ByteArrayOutputStream attributes = new ByteArrayOutputStream();
    private final int version;
    private final int superclass;
    final int self;
    private int constantCount;
    private int methodCount;
    private int attributeCount;

    /** A public class with a public constructor. */
    Assembled(int version, String name, String superName) {
        this.version = version;
        self = type(name);
        superclass = type(superName);
        int constructor = method(superName, "<init>", "()V");
        declare(PUBLIC, "<init>", "()V", 0x2a, 0xb7, constructor >> 8, constructor, 0xb1);
    }

    int text(String text) {
        pool.write(1);
        shorts(pool, text.length());
        pool.writeBytes(text.getBytes(StandardCharsets.US_ASCII));
        return ++constantCount;
    }

    int type(String name) {
        return constant(7, text(name));
    }

    int string(String text) {
        return constant(8, text(text));
    }

    int method(String holder, String name, String descriptor) {
        return constant(10, type(holder), constant(12, text(name), text(descriptor)));
    }

    Assembled declare(int access, String name, String descriptor, int... code) {
        shorts(methods, access, text(name), text(descriptor), 1, text("Code"), 0, 12 + code.length, 2, 2, 0, code.length);
        for (int each : code) {
            methods.write(each);
        }
        shorts(methods, 0, 0);
        methodCount++;
        return this;
    }

    Assembled attribute(String name, int... content) {
        shorts(attributes, text(name), 0, 2 * content.length);
        shorts(attributes, content);
        attributeCount++;
        return this;
    }

    byte[] bytes() {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        shorts(file, 0xCAFE, 0xBABE, 0, version, constantCount + 1);
        file.writeBytes(pool.toByteArray());
        shorts(file, 0x21, self, superclass, 0, 0, methodCount);
        file.writeBytes(methods.toByteArray());
        shorts(file, attributeCount);
        file.writeBytes(attributes.toByteArray());
        return file.toByteArray();
    }

    private int constant(int tag, int... operands) {
        pool.write(tag);
        shorts(pool, operands);
        return ++constantCount;
    }

    private static void shorts(ByteArrayOutputStream out, int... values) {
        for (int value : values) {
            out.write(value >> 8);
            out.write(value);
        }
    }

    /** Defines what it is given. */
    static class Loader extends ClassLoader {
        Class<?> define(Assembled assembled) {
            byte[] bytes = assembled.bytes();
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
