-- title: Every run of a job
-- One row for each run, without aggregated jobs. The other job queries count these rows.
-- engine: bigquery
-- param: since date = -7d | First day
-- param: until date = -1d | Last day
-- param: release string = 4.22 | Release, or empty for all
-- param: platform string = "" | Platform variant, or empty for all
-- param: job string = "" | Job name, or empty for all
-- param: job_like string = "" | Pattern of job names, where % is any text
-- param: job_type choice(all, periodic, presubmit, postsubmit) = all | Type of job
-- param: variants string[] = "" | Variants that a job must all have, as Network=ovn,Topology=ha
-- param: dataset choice(ci_analysis_us, ci_analysis_qe) = ci_analysis_us | Dataset
-- next: ci/job-pass-rates, ci/failed-runs
WITH started AS (
  SELECT prowjob_build_id, MIN(prowjob_job_name) AS job_name, MIN(prowjob_start) AS started_at, MIN(prowjob_url) AS url,
    IF(LOGICAL_OR(prowjob_state = 'success'), 'success', MAX(prowjob_state)) AS state
  FROM `openshift-gce-devel.@dataset.jobs`
  WHERE prowjob_start >= DATETIME(@since)
    AND prowjob_start < DATETIME(DATE_ADD(@until, INTERVAL 1 DAY))
    AND (@job = '' OR prowjob_job_name = @job)
    /* if @job_like */ AND prowjob_job_name LIKE @job_like
    /* unless @job_type = all */ AND prowjob_type = @job_type
    AND prowjob_job_name NOT LIKE '%aggregated%'
  GROUP BY prowjob_build_id
),
infra AS (
  SELECT DISTINCT prowjob_build_id
  FROM `openshift-gce-devel.@dataset.job_labels`
  WHERE prowjob_start >= DATETIME(@since)
    AND prowjob_start < DATETIME(DATE_ADD(@until, INTERVAL 1 DAY))
    AND label = 'InfraFailure'
),
variants AS (
  SELECT job_name,
    MAX(IF(variant_name = 'Release', variant_value, NULL)) AS release_name,
    MAX(IF(variant_name = 'Platform', variant_value, NULL)) AS platform_name,
    MAX(IF(variant_name = 'Upgrade', variant_value, NULL)) AS upgrade_kind,
    MAX(IF(variant_name = 'FromRelease', variant_value, NULL)) AS from_release,
    LOGICAL_OR(variant_name = 'Aggregation' AND variant_value = 'aggregated') AS is_aggregated
  FROM `openshift-gce-devel.@dataset.job_variants`
  GROUP BY job_name
)
SELECT s.started_at, s.job_name AS job, s.prowjob_build_id AS build_id, s.state,
  COALESCE(s.state = 'success', FALSE) AS succeeded, i.prowjob_build_id IS NOT NULL AS is_infra_failure,
  v.platform_name AS platform, v.upgrade_kind AS upgrade, v.from_release, s.url
FROM started AS s
/* unless @release */ LEFT
JOIN variants AS v ON v.job_name = s.job_name
LEFT JOIN infra AS i ON i.prowjob_build_id = s.prowjob_build_id
WHERE
  /* if @release */ v.release_name = @release AND
  NOT COALESCE(v.is_aggregated, FALSE)
  /* if @variants */ AND s.job_name IN (
  /* if @variants */   SELECT job_name FROM `openshift-gce-devel.@dataset.job_variants`
  /* if @variants */   WHERE CONCAT(variant_name, '=', variant_value) IN UNNEST(@variants)
  /* if @variants */   GROUP BY job_name HAVING COUNT(DISTINCT variant_name) = ARRAY_LENGTH(@variants))
  AND (@platform = '' OR v.platform_name = @platform)
