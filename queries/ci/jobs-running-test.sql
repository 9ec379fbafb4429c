-- title: Which jobs run a test
-- engine: bigquery
-- with: results = ci/results
-- param: test string | Test name
-- next: ci/test-by-job, ci/job-pass-rates
SELECT job, COUNT(DISTINCT build_id) AS runs, MAX(day) AS last_day
FROM results
GROUP BY job
ORDER BY runs DESC, job
