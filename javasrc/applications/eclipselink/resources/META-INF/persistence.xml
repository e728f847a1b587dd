<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="books">
    <provider>org.eclipse.persistence.jpa.PersistenceProvider</provider>
    <class>workload.Main$Book</class>
    <class>workload.Main$InHex</class>
    <properties>
      <property name="jakarta.persistence.jdbc.driver" value="org.hsqldb.jdbc.JDBCDriver"/>
      <property name="jakarta.persistence.jdbc.url" value="jdbc:hsqldb:mem:books"/>
      <property name="jakarta.persistence.schema-generation.database.action" value="create"/>
    </properties>
  </persistence-unit>
</persistence>
