-- title: A test by day, from mirrored daily counts
-- It reads what `fetch --detail counts` brought, and runs only on the mirror.
-- engine: local
-- param: test string | Test name
-- param: since date = -7d | First day
-- param: until date = -1d | Last day
-- param: release string = 4.22 | Release, or empty for all
-- param: job string = "" | Job name, or empty for all
-- param: job_like string = "" | Pattern of job names, where % is any text
-- param: variants string[] = "" | Variants that a job must all have, as Network=ovn,Topology=ha
-- param: test_id string = "" | The test's id, in place of its name
-- param: test_like string = "" | Pattern of test names, where % is any text
-- param: dataset choice(ci_analysis_us, ci_analysis_qe) = ci_analysis_us | Dataset
-- next: ci/test-by-variant
SELECT day, SUM(passes + failures + flakes) AS runs, SUM(passes) AS passes, SUM(failures) AS failures, SUM(flakes) AS flakes
FROM `openshift-gce-devel.@dataset.junit_daily`
WHERE day BETWEEN @since AND @until
  /* if @release */ AND release = @release
  /* if @test */ AND test_name = @test
  /* if @test_id */ AND test_id = @test_id
  /* if @test_like */ AND test_name LIKE @test_like
  /* if @job_like */ AND prowjob_name LIKE @job_like
  /* if @variants */ AND prowjob_name IN (
  /* if @variants */   SELECT job_name FROM `openshift-gce-devel.@dataset.job_variants`
  /* if @variants */   WHERE CONCAT(variant_name, '=', variant_value) IN UNNEST(@variants)
  /* if @variants */   GROUP BY job_name HAVING COUNT(DISTINCT variant_name) = ARRAY_LENGTH(@variants))
  AND (@job = '' OR prowjob_name = @job)
GROUP BY day
ORDER BY day
