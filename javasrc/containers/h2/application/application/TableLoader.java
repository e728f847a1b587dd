package application;

import java.sql.Connection;
import java.sql.SQLException;

/** Reads its classes from a table. */
final class TableLoader extends ClassLoader {
    private final Connection database;

    TableLoader(Connection database) {
        super("table", TableLoader.class.getClassLoader());
        this.database = database;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (var query = database.prepareStatement("select code from classes where name = ?")) {
            query.setString(1, name);
            var row = query.executeQuery();
            if (!row.next()) {
                throw new ClassNotFoundException(name);
            }
            byte[] code = row.getBytes(1);
            return defineClass(name, code, 0, code.length);
        } catch (SQLException failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }
}
