package application;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.sql.DataSource;

/** Stores classes in a database on disk, opens it again through JNDI, and runs them from there. */
public class Application implements Callable<Void> {
    static String url(String name) {
        return "jdbc:h2:./" + name + ";WRITE_DELAY=0";
    }

    @Override
    public Void call() throws Exception {
        try (var database = DriverManager.getConnection(url("plugins"))) {
            System.out.println("driver: " + DriverManager.getDriver(url("plugins")).getClass().getName());
            database.createStatement().execute("create table classes (name varchar primary key, code blob)");
            var insert = database.prepareStatement("insert into classes values (?, ?)");
            for (String name : new String[] {"Plugin", "Plugin$Helper"}) {
                insert.setString(1, name);
                insert.setBytes(2, Files.readAllBytes(Path.of(System.getProperty("parts"), "plugin", name + ".class")));
                insert.execute();
            }
        }
        var naming =
                new InitialContext(new Hashtable<>(Map.of(Context.INITIAL_CONTEXT_FACTORY, "application.Directory")));
        try (var database = ((DataSource) naming.lookup("plugins")).getConnection()) {
            System.out.println(new TableLoader(database).loadClass("Plugin").getConstructor().newInstance());
        }
        return null;
    }
}
