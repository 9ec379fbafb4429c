-- title: A test by job
-- engine: bigquery
-- with: results = ci/results
-- param: test string | Test name
-- next: ci/test-failed-runs, ci/failure-messages, ci/job-pass-rates
SELECT job, COUNT(*) AS runs,
  COUNTIF(outcome = 'pass') AS passes,
  COUNTIF(outcome = 'fail') AS failures,
  COUNTIF(outcome = 'flake') AS flakes,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(outcome = 'pass'), COUNT(*)), 2) AS pass_percent,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(outcome != 'fail'), COUNT(*)), 2) AS pass_or_flake_percent
FROM results
GROUP BY job
ORDER BY failures DESC, job
