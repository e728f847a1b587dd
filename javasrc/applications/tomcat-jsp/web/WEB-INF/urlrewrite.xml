<urlrewrite>
  <rule>
    <from>^/title$</from>
    <to>/rewritten</to>
  </rule>
</urlrewrite>
