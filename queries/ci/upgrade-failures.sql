-- title: Upgrade failures by from-release and platform
-- The release is the target of the upgrade. Infrastructure failures are left out.
-- engine: bigquery
-- with: runs = ci/runs
-- next: ci/failed-runs, ci/worst-jobs
SELECT from_release, platform, COUNT(*) AS runs, COUNTIF(NOT succeeded) AS failures,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(succeeded), COUNT(*)), 2) AS pass_percent
FROM runs
WHERE upgrade NOT IN ('none', '') AND NOT is_infra_failure
GROUP BY from_release, platform
ORDER BY failures DESC, from_release, platform
