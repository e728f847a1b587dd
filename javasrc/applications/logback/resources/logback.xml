<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder class="net.logstash.logback.encoder.LogstashEncoder"/>
  </appender>
  <root level="info">
    <appender-ref ref="out"/>
  </root>
</configuration>
