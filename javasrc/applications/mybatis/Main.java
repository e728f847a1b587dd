package workload;

import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;

/** Queries a database in memory through a mapper. */
public class Main {
    public interface Statuses {
        @Select("<script>values ('workload' <if test='finished'>|| ' done'</if>)</script>")
        String status(boolean finished);
    }

    public static void main(String[] args) {
        BasicDataSource pool = new BasicDataSource();
        pool.setUrl("jdbc:hsqldb:mem:status");
        Configuration configuration = new Configuration(new Environment("main", new JdbcTransactionFactory(), pool));
        configuration.addMapper(Statuses.class);
        try (SqlSession session = new SqlSessionFactoryBuilder().build(configuration).openSession()) {
            System.out.println(session.getMapper(Statuses.class).status(true));
        }
    }
}
