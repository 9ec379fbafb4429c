<testng-results>
  <suite name="All" started-at="2026-05-18T09:30:00 CEST">
    <test name="chrome">
      <class name="shop.Cart">
        <test-method name="open" is-config="true" status="PASS" />
        <test-method name="close" is-config="true" status="FAIL"><exception><message>locked</message></exception></test-method>
        <test-method name="adds" data-provider="rows" retried="true" status="SKIP" duration-ms="250">
          <params><param><value>shop.Item@1b6d3586</value></param></params>
          <exception><message><![CDATA[once]]></message></exception>
        </test-method>
        <test-method name="adds" data-provider="rows" status="PASS"><params><param><value>shop.Item@4554617c</value></param></params></test-method>
        <test-method name="pays" data-provider="rows" status="PASS"><params><param><value>1</value></param><param><value>café</value></param></params></test-method>
        <test-method name="pays" data-provider="rows" status="FAIL"><params><param><value>2</value></param><param><value>tea</value></param></params></test-method>
        <test-method name="ships" retried="true" status="SKIP" />
        <test-method name="ships" status="SKIP" />
      </class>
    </test>
    <test name="firefox"><class name="shop.Cart"><test-method name="adds" status="SKIP" /></class></test>
  </suite>
</testng-results>
