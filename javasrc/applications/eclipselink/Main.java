package workload;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Converter;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Persistence;
import java.nio.charset.StandardCharsets;
import org.apache.commons.codec.binary.Hex;

/** Only persistence.xml names its provider, its driver and its converter. */
public class Main {
    @Entity(name = "Book")
    public static class Book {
        @Id
        long id = 1;
        String title = "workload done";
    }

    @Converter(autoApply = true)
    public static class InHex implements AttributeConverter<String, String> {
        @Override
        public String convertToDatabaseColumn(String text) {
            return Hex.encodeHexString(text.getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public String convertToEntityAttribute(String column) {
            return column;
        }
    }

    public static void main(String[] args) {
        try (EntityManager manager = Persistence.createEntityManagerFactory("books").createEntityManager()) {
            manager.getTransaction().begin();
            manager.persist(new Book());
            manager.getTransaction().commit();
            System.out.println(manager.createQuery("select b from Book b", Book.class).getSingleResult().title);
        }
    }
}
