<Catch2TestRun><TestCase name="a"><Section name="b"><BenchmarkResults name="c"><mean value="5"/></BenchmarkResults></Section></TestCase></Catch2TestRun>
