-- title: Tests that fail or flake most
-- engine: local
-- with: results = tests/results
-- param: top int = 50 | Rows to show
-- next: tests/history, tests/failures
SELECT counted.*, array_to_string(owners, ', ') AS owner
FROM (
  SELECT suite, classname, test, count(*) AS runs,
    count(*) FILTER (outcome = 'fail') AS failures, count(*) FILTER (outcome = 'flake') AS flakes
  FROM results GROUP BY ALL HAVING failures + flakes > 0
) counted LEFT JOIN test_owners USING (suite, classname, test)
ORDER BY failures DESC, flakes DESC, test, classname, suite
LIMIT @top
