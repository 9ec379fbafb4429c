-- title: Imported tests that fail or flake most
-- engine: local
-- param: label string = "" | Label, or empty for all runs
-- param: top int = 50 | Rows to show
-- next: tests/history
SELECT suite, classname, test, count(*) AS runs,
  count(*) FILTER (outcome = 'fail') AS failures, count(*) FILTER (outcome = 'flake') AS flakes
FROM test_results JOIN runs USING (run_id)
WHERE outcome != 'skip' AND (@label = '' OR label = @label)
GROUP BY ALL
HAVING failures + flakes > 0
ORDER BY failures DESC, flakes DESC, test
LIMIT @top
