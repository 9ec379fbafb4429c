-- title: Slowest imported tests
-- engine: local
-- param: label string = "" | Label, or empty for all runs
-- param: top int = 50 | Rows to show
-- next: tests/history
SELECT suite, classname, test, median(duration_s) AS seconds, count(*) AS tries
FROM test_cases JOIN runs USING (run_id)
WHERE status != 'skipped' AND duration_s IS NOT NULL AND (@label = '' OR label = @label)
GROUP BY ALL
ORDER BY seconds DESC, test
LIMIT @top
