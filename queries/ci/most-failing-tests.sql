-- title: Tests that fail most
-- engine: bigquery
-- with: results = ci/results
-- param: min_runs int = 1 | Fewest runs
-- param: top int = 50 | Rows to show
-- next: ci/test-summary, ci/test-by-variant, ci/failure-messages
SELECT test_name, testsuite, COUNT(*) AS runs,
  COUNTIF(outcome = 'pass') AS passes,
  COUNTIF(outcome = 'fail') AS failures,
  COUNTIF(outcome = 'flake') AS flakes,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(outcome = 'pass'), COUNT(*)), 2) AS pass_percent,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(outcome != 'fail'), COUNT(*)), 2) AS pass_or_flake_percent
FROM results
GROUP BY test_name, testsuite
HAVING COUNTIF(outcome = 'fail') > 0 AND COUNT(*) >= @min_runs
ORDER BY failures DESC, test_name, testsuite
LIMIT @top
