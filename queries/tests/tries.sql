-- title: Every try of a test that was timed
-- engine: local
-- with: chosen_runs = tests/runs
-- param: owner string = "" | Owner, or empty for all
-- next: tests/slowest, tests/costliest
SELECT run_id, time, job, suite, classname, test, status, duration_s
FROM test_cases JOIN chosen_runs USING (run_id)
/* if @owner */ SEMI JOIN (FROM test_owners WHERE list_contains(owners, @owner)) USING (suite, classname, test)
WHERE status <> 'skipped' AND duration_s IS NOT NULL AND NOT is_broken_run
