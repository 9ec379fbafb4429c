-- title: A test by day, from mirrored daily counts
-- It reads what `fetch --detail counts` brought, and runs only on the mirror.
-- engine: local
-- param: test string | Test name
-- param: since date = -7d | First day
-- param: until date = -1d | Last day
-- param: release string = 4.22 | Release
-- param: job string = "" | Job name, or empty for all
-- param: dataset choice(ci_analysis_us, ci_analysis_qe) = ci_analysis_us | Dataset
-- next: ci/test-by-variant
SELECT day, SUM(passes + failures + flakes) AS runs, SUM(passes) AS passes, SUM(failures) AS failures, SUM(flakes) AS flakes
FROM `openshift-gce-devel.@dataset.junit_daily`
WHERE day BETWEEN @since AND @until
  AND release = @release
  AND test_name = @test
  AND (@job = '' OR prowjob_name = @job)
GROUP BY day
ORDER BY day
