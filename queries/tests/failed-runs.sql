-- title: Each failure, with its message and stack trace
-- The newest first. The failed tries of flakes are among them.
-- engine: local
-- with: chosen_runs = tests/runs
-- param: signature string = "" | A signature from tests/failures, or empty for all
-- param: test string = "" | A test's name, or empty for all
-- param: classname string = "" | Its class, or empty for all
-- param: suite string = "" | Its suite, or empty for all
-- param: owner string = "" | Owner, or empty for all
-- next: tests/failures
SELECT started_at, job, commit_sha[:7] AS commit, suite, classname, test, outcome,
  coalesce(nullif(signature, ''), '(no message)') AS signature, message, details, source_file, line, url, run_id, time
FROM test_failures JOIN chosen_runs USING (run_id)
/* if @owner */ SEMI JOIN (FROM test_owners WHERE list_contains(owners, @owner)) USING (suite, classname, test)
WHERE NOT is_broken_run AND (@test = '' OR test = @test)
  AND (@classname = '' OR classname = @classname) AND (@suite = '' OR suite = @suite)
  /* if @signature */ AND coalesce(nullif(signature, ''), '(no message)') = @signature
ORDER BY time DESC, started_at DESC, test, classname, suite
