WITH tries AS (
  SELECT prowjob_build_id, prowjob_name, testsuite, test_name, test_id, release, modified_time,
    CASE WHEN flake_count > 0 THEN 'flake' WHEN success_val > 0 THEN 'pass' ELSE 'fail' END AS outcome,
    ROW_NUMBER() OVER (
      PARTITION BY file_path, testsuite, test_name
      ORDER BY CASE WHEN flake_count > 0 THEN 0 WHEN success_val > 0 THEN 1 ELSE 2 END, modified_time
    ) AS try_rank
  FROM `{dataset}.junit`
  WHERE {filter}
    AND NOT COALESCE(skipped, FALSE)
),
infra AS (
  SELECT DISTINCT prowjob_build_id
  FROM `{dataset}.job_labels`
  WHERE prowjob_start >= DATETIME(DATE_SUB(@since, INTERVAL 2 DAY))
    AND prowjob_start < DATETIME(@end_day)
    AND label = 'InfraFailure'
),
aggregated AS (
  SELECT DISTINCT job_name
  FROM `{dataset}.job_variants`
  WHERE variant_name = 'Aggregation' AND variant_value = 'aggregated'
)
SELECT DATE(t.modified_time) AS day, t.release, t.prowjob_name, t.testsuite, t.test_name, t.test_id,
  COUNTIF(t.outcome = 'pass') AS passes,
  COUNTIF(t.outcome = 'fail') AS failures,
  COUNTIF(t.outcome = 'flake') AS flakes
FROM tries AS t
LEFT JOIN infra AS i ON i.prowjob_build_id = t.prowjob_build_id
LEFT JOIN aggregated AS a ON a.job_name = t.prowjob_name
WHERE t.try_rank = 1
  AND i.prowjob_build_id IS NULL
  AND a.job_name IS NULL
  AND COALESCE(t.prowjob_name, '') NOT LIKE '%aggregated%'
GROUP BY day, t.release, t.prowjob_name, t.testsuite, t.test_name, t.test_id
