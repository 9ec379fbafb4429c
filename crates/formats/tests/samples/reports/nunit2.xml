<test-results name="/ci/7/Shop.dll" total="2" not-run="1" date="2026-05-18" time="09:30:00">
  <environment machine-name="box" />
  <test-suite type="Assembly" name="/ci/7/Shop.dll" result="Failure">
    <results>
      <test-case name="Shop.Cart.Adds" executed="True" result="Success" time="0,25" />
      <test-case name="Shop.Cart.Pays" executed="True" success="False" time="1,500"><failure><message>no</message></failure></test-case>
      <test-case name="Shop.Cart.Later" executed="False" result="Ignored" />
    </results>
  </test-suite>
</test-results>
