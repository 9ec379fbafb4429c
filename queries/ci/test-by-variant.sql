-- title: A test by platform, or any other variant
-- A job without the variant counts under NULL.
-- engine: bigquery
-- with: results = ci/results
-- param: test string | Test name
-- param: variant string = Platform | Variant, such as Platform, Architecture or Network
-- next: ci/test-by-job, ci/failure-messages, ci/variant-values
SELECT v.variant_value, COUNT(*) AS runs,
  COUNTIF(outcome = 'pass') AS passes,
  COUNTIF(outcome = 'fail') AS failures,
  COUNTIF(outcome = 'flake') AS flakes,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(outcome = 'pass'), COUNT(*)), 2) AS pass_percent,
  ROUND(100 * SAFE_DIVIDE(COUNTIF(outcome != 'fail'), COUNT(*)), 2) AS pass_or_flake_percent
FROM results AS r
LEFT JOIN (
  SELECT DISTINCT job_name, variant_value
  FROM `openshift-gce-devel.@dataset.job_variants`
  WHERE variant_name = @variant AND variant_value != ''
) AS v ON v.job_name = r.job
GROUP BY v.variant_value
ORDER BY failures DESC, variant_value
