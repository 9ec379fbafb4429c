-- title: Pass rate of each job
-- engine: bigquery
-- with: runs = ci/runs
-- next: ci/worst-jobs, ci/failed-runs, ci/pass-rate-by-variant
SELECT job, COUNT(*) AS runs,
  COUNTIF(succeeded) AS successes,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(succeeded), COUNT(*)), 2) AS pass_percent,
  COUNTIF(is_infra_failure) AS infra_failures,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(succeeded AND NOT is_infra_failure), COUNTIF(NOT is_infra_failure)), 2) AS pass_percent_without_infra
FROM runs
GROUP BY job
ORDER BY job
