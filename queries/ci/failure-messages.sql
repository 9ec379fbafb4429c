-- title: A test's failure messages, grouped
-- Messages are grouped by their first 200 characters, with each number as N.
-- engine: bigquery
-- with: results = ci/results
-- param: test string | Test name
-- param: top int = 50 | Rows to show
-- next: ci/test-failed-runs, ci/test-by-variant
WITH messages AS (
  SELECT file_path, testsuite, test_name, MIN(COALESCE(NULLIF(failure_message, ''), failure_content)) AS message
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
    AND success_val = 0
    AND NOT COALESCE(skipped, FALSE)
  GROUP BY file_path, testsuite, test_name
)
SELECT REGEXP_REPLACE(SUBSTR(m.message, 1, 200), '[0-9]+', 'N') AS pattern,
  COUNT(*) AS failures, COUNT(DISTINCT r.job) AS jobs, MAX(r.url) AS example_url
FROM results AS r
LEFT JOIN messages AS m
  ON m.file_path = r.file_path AND m.test_name = r.test_name AND COALESCE(m.testsuite, '') = COALESCE(r.testsuite, '')
WHERE r.outcome = 'fail'
GROUP BY pattern
ORDER BY failures DESC, pattern
LIMIT @top
