package classproof.oracle;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The connection to classproof. Standard input is a socket and carries both directions, so nothing that the JVM
 * prints can get into an answer. Texts are UTF-16, since names may hold lone surrogates.
 */
final class Wire {
    private final DataInputStream in =
            new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in), 1 << 16));
    private final DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.in), 1 << 16));

    /** The next byte, or -1 when classproof has gone. */
    int readTag() throws IOException {
        return in.read();
    }

    boolean readFlag() throws IOException {
        return in.readBoolean();
    }

    int readInt() throws IOException {
        return in.readInt();
    }

    byte[] readBytes() throws IOException {
        byte[] bytes = new byte[readInt()];
        in.readFully(bytes);
        return bytes;
    }

    String readText() throws IOException {
        return ByteBuffer.wrap(readBytes()).asCharBuffer().toString();
    }

    /** Reads an internal name and gives the binary name. */
    String readName() throws IOException {
        return readText().replace('/', '.');
    }

    void writeInt(int value) throws IOException {
        out.writeInt(value);
    }

    void writeText(String text) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(2 * text.length());
        bytes.asCharBuffer().put(text);
        writeInt(bytes.capacity());
        out.write(bytes.array());
    }

    void writeThrown(Throwable thrown, boolean withCause) throws IOException {
        String message = thrown.getMessage() == null ? "" : thrown.getMessage();
        if (withCause && thrown.getCause() != null) {
            message = message.concat(", caused by ").concat(thrown.getCause().toString());
        }
        writeText(thrown.getClass().getName());
        // JDK 8 calls a loader by its class.
        writeText(message.replace("classproof/oracle/CaseLoader", "java/net/URLClassLoader"));
    }

    void flush() throws IOException {
        out.flush();
    }
}
