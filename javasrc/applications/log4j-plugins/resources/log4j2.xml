<Configuration>
  <Appenders>
    <Console name="json"><JsonTemplateLayout/></Console>
    <Console name="table"><CsvLogEventLayout/></Console>
  </Appenders>
  <Loggers>
    <Root level="info"><AppenderRef ref="json"/><AppenderRef ref="table"/></Root>
  </Loggers>
</Configuration>
