-- title: A test over time
-- engine: local
-- with: chosen_runs = tests/runs
-- param: test string | Part of its name
-- param: classname string = "" | Its class, or empty for all
-- param: suite string = "" | Its suite, or empty for all
-- next: tests/failed-runs, tests/most-failing
SELECT time, commit_sha[:7] AS commit, run_id, test, outcome, job, url, suite, classname, state
FROM test_results JOIN chosen_runs USING (run_id)
WHERE contains(test, @test) AND (@classname = '' OR classname = @classname) AND (@suite = '' OR suite = @suite)
ORDER BY test, classname, suite, time, started_at
