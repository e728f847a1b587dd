<Configuration>
  <Appenders>
    <Console name="out"><PatternLayout pattern="%level %msg%n"/></Console>
  </Appenders>
  <Loggers>
    <Root level="info"><AppenderRef ref="out"/></Root>
  </Loggers>
</Configuration>
