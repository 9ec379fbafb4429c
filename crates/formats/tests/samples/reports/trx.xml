<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
  <Times start="2026-05-18T11:30:00.1234567+02:00" />
  <Results>
    <UnitTestResult testId="A" testName="Shop.Cart.Adds(price: 1.5)" computerName="box" duration="00:01:02.5000000" outcome="Passed" />
    <UnitTestResult testId="b" testName="Pays" duration="1.00:00:00" outcome="Failed">
      <Output><ErrorInfo><Message>1 &lt; 2</Message></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult testId="c" testName="Pays" outcome="NotExecuted" />
    <UnitTestResult testId="b" testName="Rows" outcome="Failed">
      <InnerResults>
        <UnitTestResult testName="Rows (café)" outcome="Passed" />
        <UnitTestResult testName="Rows (2)" outcome="Timeout" />
      </InnerResults>
    </UnitTestResult>
  </Results>
  <TestDefinitions>
    <UnitTest id="a"><TestMethod codeBase="C:\ci\7\Shop.dll" className="Shop.Cart" /></UnitTest>
    <UnitTest id="b"><TestMethod codeBase="C:\ci\7\Shop.dll" className="Shop.Till, Shop, Version=1.0.0.0" /></UnitTest>
    <UnitTest id="c"><TestMethod codeBase="C:\ci\7\Shop.dll" className="Shop.Cart" /></UnitTest>
  </TestDefinitions>
  <ResultSummary outcome="Failed"><Counters executed="4" /></ResultSummary>
</TestRun>
