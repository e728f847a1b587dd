import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.TreeMap;
import java.util.prefs.Preferences;

/** The default provider of java.nio.file. */
public class FileSystem {
    static final Path FILE = Path.of("a/b/file");
    static final Path LINK = Path.of("link");

    public static void main(String[] arguments) throws Exception {
        Files.createDirectories(FILE.getParent());
        Files.writeString(FILE, "contents");
        Files.createSymbolicLink(LINK, FILE);
        attributes();
        operations();
        watching();
        java.util.logging.LogManager.getLogManager().reset();
        System.setProperty("java.util.prefs.userRoot", "a");
        Preferences.userRoot().put("key", "value");
        Show.action("preferences", Preferences.userRoot()::sync);
    }

    static void attributes() throws Exception {
        var time = FileTime.from(Instant.parse("2001-02-03T04:05:06.123456789Z"));
        Files.setLastModifiedTime(FILE, time);
        Files.getFileAttributeView(LINK, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(time, time, null);
        Files.setPosixFilePermissions(FILE, PosixFilePermissions.fromString("rwxr-----"));
        Show.value("file",
                () -> new TreeMap<>(Files.readAttributes(FILE, "unix:mode,nlink,size,owner,group,lastModifiedTime")));
        Show.value("link", () -> Files.getLastModifiedTime(LINK, NOFOLLOW_LINKS) + " " + Files.readSymbolicLink(LINK));
        Show.value("born later",
                () -> Files.readAttributes(FILE, BasicFileAttributes.class).creationTime().compareTo(time));
        Show.value("access", () -> Files.isExecutable(FILE) + " " + Files.exists(LINK) + " " + Files.isDirectory(LINK));
        Show.value("owner", () -> Files.setOwner(FILE, Files.getOwner(LINK, NOFOLLOW_LINKS)));
        Show.value("nobody",
                () -> FILE.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("no one"));
        Show.value("extended", () -> Files.getAttribute(Files.setAttribute(FILE, "user:x", new byte[] {1}), "user:x"));
        Show.value("all extended", () -> Files.readAttributes(FILE, "user:*").keySet());
        Show.value("store", () -> Files.getFileStore(FILE) + " " + Files.getFileStore(FILE).getBlockSize());
        Show.value("before 1970",
                () -> Files.getLastModifiedTime(Files.setLastModifiedTime(FILE, FileTime.fromMillis(-1500))));
    }

    static void operations() throws Exception {
        Show.value("real", LINK::toRealPath);
        Show.value("copy",
                () -> Files.readString(Files.copy(FILE, Path.of("copy"), StandardCopyOption.COPY_ATTRIBUTES)));
        Show.value("exists", () -> Files.copy(FILE, Path.of("copy")));
        Show.value("hard link", () -> Files.isSameFile(FILE, Files.createLink(Path.of("hard"), FILE)));
        Show.value("move", () -> Files.move(Path.of("copy"), Path.of("a/moved"), StandardCopyOption.ATOMIC_MOVE));
        Show.value("missing", () -> Files.size(Path.of("copy")));
        Show.value("no link", () -> Files.readSymbolicLink(FILE));
        Show.value("no folder", () -> Files.list(FILE));
        Show.value("a folder", () -> Files.readString(Path.of("a")));
        Show.action("not empty", () -> Files.delete(Path.of("a")));
        try (var folder = (SecureDirectoryStream<Path>) Files.newDirectoryStream(Path.of("a"))) {
            folder.move(Path.of("moved"), folder, Path.of("again"));
            Show.value("relative", () -> folder.newByteChannel(Path.of("again"), java.util.Set.of()).size());
            folder.deleteFile(Path.of("again"));
        }
        Show.value("walk", () -> Files.walk(Path.of(".")).sorted().toList());
    }

    static void watching() throws Exception {
        try (var watcher = FILE.getFileSystem().newWatchService()) {
            Path.of("a").register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            var event = Show.meanwhile(() -> watcher.take().pollEvents().get(0).context());
            Files.createFile(Path.of("a/watched"));
            Show.value("event", event::get);
        }
    }
}
