<assemblies computer="box">
  <assembly name="/ci/7/net8.0/Shop.dll" run-date="2026-05-18" run-time="09:30:00">
    <errors><error type="test-class-cleanup" name="Shop.Till"><failure><message>locked</message></failure></error></errors>
    <collection name="Test collection for Shop.Cart">
      <test name="Shop.Cart.Adds" type="Shop.Cart" time="0.25" result="Pass" />
      <test name="a café opens later" type="Shop.Cart" time="0" result="Skip"><reason><![CDATA[slow]]></reason></test>
    </collection>
  </assembly>
  <assembly name="/ci/7/net9.0/Shop.dll" run-date="2026-05-18" run-time="09:31:00">
    <collection name="Test collection for Shop.Cart">
      <test name="Shop.Cart.Adds" type="Shop.Cart" time="0.5" result="Fail"><failure><message>no</message></failure></test>
    </collection>
  </assembly>
</assemblies>
