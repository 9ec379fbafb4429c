-- title: The variants and their values
-- engine: bigquery
-- param: dataset choice(ci_analysis_us, ci_analysis_qe) = ci_analysis_us | Dataset
-- next: ci/test-by-variant, ci/pass-rate-by-variant
SELECT variant_name, variant_value, COUNT(DISTINCT job_name) AS jobs
FROM `openshift-gce-devel.@dataset.job_variants`
WHERE variant_value != ''
GROUP BY variant_name, variant_value
ORDER BY variant_name, variant_value
