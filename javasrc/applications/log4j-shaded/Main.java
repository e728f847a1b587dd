package workload;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.Callable;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.csv.CSVFormat;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** A command that packs a table into an archive, and logs that it has. */
@CommandLine.Command(name = "pack")
public class Main implements Callable<Integer> {
    @CommandLine.Option(names = "--name")
    String name;

    @Override
    public Integer call() throws Exception {
        byte[] table = CSVFormat.DEFAULT.format("tea", 2).getBytes();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new ByteArrayOutputStream())) {
            TarArchiveEntry entry = new TarArchiveEntry(name + ".csv");
            entry.setSize(table.length);
            tar.putArchiveEntry(entry);
            tar.write(table);
            tar.closeArchiveEntry();
        }
        LoggerFactory.getLogger(Main.class).info("{} done", name);
        return 0;
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main()).execute(args));
    }
}
