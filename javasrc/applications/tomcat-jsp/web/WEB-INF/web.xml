<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.1">
  <filter>
    <filter-name>rewrite</filter-name>
    <filter-class>org.tuckey.web.filters.urlrewrite.UrlRewriteFilter</filter-class>
  </filter>
  <filter-mapping>
    <filter-name>rewrite</filter-name>
    <url-pattern>/*</url-pattern>
  </filter-mapping>
</web-app>
