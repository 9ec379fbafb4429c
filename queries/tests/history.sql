-- title: An imported test over time
-- engine: local
-- param: test string | Part of its name
-- param: label string = "" | Label, or empty for all runs
-- next: tests/most-failing
SELECT coalesce(commit_time, started_at) AS time, commit_sha[:7] AS commit, run_id, test, outcome, job, url
FROM test_results JOIN runs USING (run_id)
WHERE contains(test, @test) AND (@label = '' OR label = @label)
ORDER BY test, time
