<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="ca" rng-seed="1237213409" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="Numbers" filename="cpp/c.cc" line="5">
    <BenchmarkResults name="fib 10" samples="10" resamples="100" iterations="103" clockResolution="34.9561" estimatedDuration="351230">
      <!-- All values in nano seconds -->
      <mean value="569.828" lowerBound="569.303" upperBound="570.909" ci="0.95"/>
      <standardDeviation value="1.50277" lowerBound="0.147547" upperBound="2.36452" ci="0.95"/>
      <outliers variance="0.09" lowMild="1" lowSevere="0" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <BenchmarkResults name="fib of twenty, which has a name that is too long for its column" samples="10" resamples="100" iterations="1" clockResolution="34.9561" estimatedDuration="1.08092e+06">
      <!-- All values in nano seconds -->
      <mean value="66282.2" lowerBound="62304.8" upperBound="75323.5" ci="0.95"/>
      <standardDeviation value="7137.12" lowerBound="1610.73" upperBound="11348" ci="0.95"/>
      <outliers variance="0.378438" lowMild="1" lowSevere="0" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="Cart" filename="cpp/c.cc" line="9">
    <Section name="empty" filename="cpp/c.cc" line="9">
      <BenchmarkResults name="total" samples="10" resamples="100" iterations="204" clockResolution="34.9561" estimatedDuration="348840">
        <!-- All values in nano seconds -->
        <mean value="34.973" lowerBound="34.4191" upperBound="36.5882" ci="0.95"/>
        <standardDeviation value="1.59107" lowerBound="0.103644" upperBound="2.60409" ci="0.95"/>
        <outliers variance="0.0924506" lowMild="0" lowSevere="0" highMild="1" highSevere="1"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <Section name="full" filename="cpp/c.cc" line="9">
      <BenchmarkResults name="total" samples="10" resamples="100" iterations="9" clockResolution="34.9561" estimatedDuration="349650">
        <!-- All values in nano seconds -->
        <mean value="3832.61" lowerBound="3821.34" upperBound="3864.33" ci="0.95"/>
        <standardDeviation value="31.8582" lowerBound="3.82295" upperBound="51.2796" ci="0.95"/>
        <outliers variance="0.09" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <BenchmarkResults name="broken">
        <failed message="no stock"/>
      </BenchmarkResults>
      <Exception filename="cpp/c.cc" line="9">
        no stock
      </Exception>
      <OverallResults successes="0" failures="1" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <OverallResults successes="1" failures="1" expectedFailures="0" skips="0"/>
  <OverallResultsCases successes="1" failures="1" expectedFailures="0" skips="0"/>
</Catch2TestRun>
