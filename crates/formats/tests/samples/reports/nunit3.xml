<test-run testcasecount="4" result="Failed" start-time="2026-05-18 09:30:00Z">
  <test-suite type="Assembly" name="Shop.dll" fullname="/ci/7/Shop.dll" result="Failed" site="Child">
    <environment machine-name="box" />
    <test-suite type="TestFixture" name="Cart(5)" fullname="Shop.Cart(5)" result="Failed" site="Child">
      <failure><message>One or more child tests had errors</message></failure>
      <test-case name="Adds(1.5)" fullname="Shop.Cart(5).Adds(1.5)" classname="Shop.Cart" result="Passed" duration="0.25" />
      <test-case name="Pays" fullname="Shop.Cart(5).Pays" result="Failed" label="Error">
        <failure><message><![CDATA[no café]]></message></failure>
      </test-case>
      <test-case name="Later" fullname="Shop.Cart(5).Later" result="Inconclusive"><reason><message>slow</message></reason></test-case>
    </test-suite>
    <test-suite type="TestFixture" name="Till" fullname="Shop.Till" result="Failed" site="TearDown">
      <failure><message>TearDown : locked</message></failure>
      <test-case name="Opens" fullname="Shop.Till.Opens" result="Warning" />
    </test-suite>
  </test-suite>
</test-run>
