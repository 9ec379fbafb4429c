-- title: Infrastructure failures by job
-- A run with several labels counts once.
-- engine: bigquery
-- with: runs = ci/runs
-- next: ci/pass-rate-by-variant, ci/failed-runs
SELECT job, platform, COUNT(*) AS runs, COUNTIF(is_infra_failure) AS infra_failures,
  MAX(IF(is_infra_failure, url, NULL)) AS example_url
FROM runs
GROUP BY job, platform
HAVING COUNTIF(is_infra_failure) > 0
ORDER BY infra_failures DESC, job
