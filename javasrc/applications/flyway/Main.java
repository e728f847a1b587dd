package workload;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.ResultSet;
import org.flywaydb.core.Flyway;

/** Migrates a database in memory through a pool, and reads the result. */
public class Main {
    public static void main(String[] args) throws Exception {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:h2:mem:status");
            Flyway.configure().dataSource(pool).load().migrate();
            ResultSet rows = pool.getConnection().createStatement().executeQuery("select text from status");
            rows.next();
            System.out.println(rows.getString(1));
        }
    }
}
