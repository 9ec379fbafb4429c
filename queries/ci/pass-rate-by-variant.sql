-- title: Job pass rate by platform, or any other variant
-- A job without the variant counts under NULL.
-- engine: bigquery
-- with: runs = ci/runs
-- param: variant string = Platform | Variant, such as Platform, Architecture or Network
-- next: ci/worst-jobs, ci/infra-failures, ci/variant-values
SELECT v.variant_value, COUNT(*) AS runs,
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
GROUP BY v.variant_value
ORDER BY pass_percent, variant_value
