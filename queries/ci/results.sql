-- title: Every test result, after retries
-- One row for each test in each run, without skips, infrastructure failures or aggregated jobs.
-- The other test queries count these rows.
-- engine: bigquery
-- param: since date = -7d | First day
-- param: until date = -1d | Last day
-- param: release string = 4.22 | Release, or empty for all
-- param: platform string = "" | Platform variant, or empty for all
-- param: job string = "" | Job name, or empty for all
-- param: job_like string = "" | Pattern of job names, where % is any text
-- param: job_type choice(all, periodic, presubmit, postsubmit) = all | Type of job
-- param: variants string[] = "" | Variants that a job must all have, as Network=ovn,Topology=ha
-- param: test string = "" | Test name, or empty for all
-- param: test_id string = "" | The test's id, in place of its name
-- param: test_like string = "" | Pattern of test names, where % is any text
-- param: dataset choice(ci_analysis_us, ci_analysis_qe) = ci_analysis_us | Dataset
-- next: ci/most-failing-tests, ci/most-flaky-tests
WITH tries AS (
  SELECT prowjob_build_id, prowjob_name, file_path, testsuite, test_name, test_id, modified_time,
    CASE WHEN flake_count > 0 THEN 'flake' WHEN success_val > 0 THEN 'pass' ELSE 'fail' END AS outcome,
    ROW_NUMBER() OVER (
      PARTITION BY file_path, testsuite, test_name
      ORDER BY CASE WHEN flake_count > 0 THEN 0 WHEN success_val > 0 THEN 1 ELSE 2 END, modified_time
    ) AS try_rank
  /* unless @job_type = presubmit */ FROM `openshift-gce-devel.@dataset.junit`
  /* if @job_type = presubmit */ FROM `openshift-gce-devel.@dataset.junit_pr`
  WHERE modified_time >= DATETIME(@since)
    AND modified_time < DATETIME(DATE_ADD(@until, INTERVAL 1 DAY))
    /* if @release */ AND release = @release
    AND (@job = '' OR prowjob_name = @job)
    AND (@test = '' OR test_name = @test)
    /* if @job_like */ AND prowjob_name LIKE @job_like
    /* if @test_id */ AND test_id = @test_id
    /* if @test_like */ AND test_name LIKE @test_like
    AND NOT COALESCE(skipped, FALSE)
),
-- A run starts before its results are written, so runs are read from two days earlier.
started AS (
  SELECT prowjob_build_id, MIN(prowjob_job_name) AS job_name, MIN(prowjob_url) AS url
  FROM `openshift-gce-devel.@dataset.jobs`
  WHERE prowjob_start >= DATETIME(DATE_SUB(@since, INTERVAL 2 DAY))
    AND prowjob_start < DATETIME(DATE_ADD(@until, INTERVAL 1 DAY))
    /* unless @job_type = all */ AND prowjob_type = @job_type
  GROUP BY prowjob_build_id
),
infra AS (
  SELECT DISTINCT prowjob_build_id
  FROM `openshift-gce-devel.@dataset.job_labels`
  WHERE prowjob_start >= DATETIME(DATE_SUB(@since, INTERVAL 2 DAY))
    AND prowjob_start < DATETIME(DATE_ADD(@until, INTERVAL 1 DAY))
    AND label = 'InfraFailure'
),
variants AS (
  SELECT job_name,
    MAX(IF(variant_name = 'Platform', variant_value, NULL)) AS platform_name,
    MAX(IF(variant_name = 'Aggregation', variant_value, NULL)) AS aggregation
  FROM `openshift-gce-devel.@dataset.job_variants`
  WHERE variant_name = 'Platform' OR variant_value = 'aggregated'
  GROUP BY job_name
)
SELECT DATE(t.modified_time) AS day, COALESCE(s.job_name, t.prowjob_name) AS job, t.prowjob_build_id AS build_id,
  t.file_path, t.testsuite, t.test_name, t.test_id, t.outcome, s.url
FROM tries AS t
LEFT JOIN started AS s ON s.prowjob_build_id = t.prowjob_build_id
LEFT JOIN variants AS v ON v.job_name = COALESCE(s.job_name, t.prowjob_name)
LEFT JOIN infra AS i ON i.prowjob_build_id = t.prowjob_build_id
WHERE t.try_rank = 1
  AND i.prowjob_build_id IS NULL
  AND v.aggregation IS NULL
  AND COALESCE(s.job_name, t.prowjob_name, '') NOT LIKE '%aggregated%'
  /* unless @job_type = all */ AND s.prowjob_build_id IS NOT NULL
  /* if @variants */ AND COALESCE(s.job_name, t.prowjob_name) IN (
  /* if @variants */   SELECT job_name FROM `openshift-gce-devel.@dataset.job_variants`
  /* if @variants */   WHERE CONCAT(variant_name, '=', variant_value) IN UNNEST(@variants)
  /* if @variants */   GROUP BY job_name HAVING COUNT(DISTINCT variant_name) = ARRAY_LENGTH(@variants))
  AND (@platform = '' OR v.platform_name = @platform)
