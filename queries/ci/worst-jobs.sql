-- title: Jobs with the worst pass rate, by variant
-- engine: bigquery
-- with: runs = ci/runs
-- param: variant string = Platform | Variant, such as Platform, Architecture or Network
-- param: value string = "" | Its value, or empty for all
-- param: min_runs int = 1 | Fewest runs
-- param: top int = 50 | Rows to show
-- next: ci/failed-runs, ci/most-failing-tests
SELECT r.job, v.variant_value, COUNT(*) AS runs,
  COUNTIF(succeeded) AS successes,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(succeeded), COUNT(*)), 2) AS pass_percent,
  COUNTIF(is_infra_failure) AS infra_failures,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(succeeded AND NOT is_infra_failure), COUNTIF(NOT is_infra_failure)), 2) AS pass_percent_without_infra
FROM runs AS r
LEFT JOIN (
  SELECT DISTINCT job_name, variant_value
  FROM `openshift-gce-devel.@dataset.job_variants`
  WHERE variant_name = @variant AND variant_value != ''
) AS v ON v.job_name = r.job
WHERE @value = '' OR v.variant_value = @value
GROUP BY r.job, v.variant_value
HAVING COUNT(*) >= @min_runs
ORDER BY pass_percent, job, variant_value
LIMIT @top
