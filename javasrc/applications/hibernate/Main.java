package workload;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** Stores an entity in a database in memory, and queries it. */
public class Main {
    @Entity(name = "Book")
    public static class Book {
        @Id
        @GeneratedValue
        Long id;
        String title = "workload done";
    }

    public static void main(String[] args) {
        Configuration configuration = new Configuration().addAnnotatedClass(Book.class)
                .setProperty("hibernate.connection.url", "jdbc:h2:mem:books")
                .setProperty("hibernate.hbm2ddl.auto", "create");
        try (SessionFactory factory = configuration.buildSessionFactory()) {
            factory.inTransaction(session -> session.persist(new Book()));
            factory.inSession(session ->
                    System.out.println(session.createQuery("from Book", Book.class).getSingleResult().title));
        }
    }
}
