-- title: Each test's flakes, and what they cost
-- A retry wastes the test's time. A failure wastes its job's time, which the tests that failed in that job share.
-- Where the job's time was not fetched, the time of its tests stands for it.
-- engine: local
-- with: results = tests/results
-- next: tests/flakiest
WITH unsteady AS (
  SELECT DISTINCT suite, classname, test FROM results WHERE is_flake
), own AS (
  SELECT *, ntile(2) OVER (PARTITION BY suite, classname, test ORDER BY time, started_at) AS half
  FROM results SEMI JOIN unsteady USING (suite, classname, test)
), attempts AS (
  SELECT DISTINCT run_id, job, build_id, attempt FROM own WHERE is_flake AND outcome = 'fail'
), reports AS (
  -- One attempt of a workflow may have left several.
  SELECT a.run_id, coalesce(r.run_id, a.run_id) AS report
  FROM attempts a LEFT JOIN runs r
    ON r.job = a.job AND r.tags['build_id'] = a.build_id AND coalesce(try_cast(r.tags['attempt'] AS INTEGER), 1) = a.attempt
), failed_tests AS (
  SELECT reports.run_id, count(*) AS tests FROM reports JOIN test_results t ON t.run_id = report WHERE outcome = 'fail' GROUP BY ALL
), job_seconds AS (
  SELECT a.run_id, sum(duration_s) AS seconds FROM attempts a JOIN ci_jobs j
    ON coalesce(j.workflow, j.job) = a.job AND j.build_id = a.build_id AND coalesce(j.attempt, 1) = a.attempt
  WHERE j.state <> 'success' GROUP BY ALL
), test_seconds AS (
  SELECT run_id, sum(duration_s) AS seconds FROM test_cases SEMI JOIN attempts USING (run_id) GROUP BY ALL
), retries AS (
  -- Where a report lists only the last try, the one before it is taken to have lasted as long.
  SELECT run_id, suite, classname, test, avg(duration_s) * greatest(count(*) - 1, 1) AS seconds
  FROM test_cases SEMI JOIN (FROM own WHERE outcome = 'flake') USING (run_id, suite, classname, test) GROUP BY ALL
), counted AS (
  SELECT suite, classname, test, count(*) AS runs, count_if(is_flake)::BIGINT AS flakes, flakes / runs AS share,
    count(DISTINCT coalesce(commit_sha, run_id)) FILTER (is_flake) AS commits,
    count_if(is_flake AND outcome = 'fail')::BIGINT AS failed_jobs,
    coalesce(list(DISTINCT job ORDER BY job) FILTER (is_flake AND job IS NOT NULL), []) AS jobs,
    sum(if(outcome = 'flake', r.seconds, coalesce(j.seconds, t.seconds) / f.tests)) FILTER (is_flake) / 60 AS wasted_minutes,
    -- The later half of its runs against the earlier, in standard errors.
    (avg(is_flake::INTEGER) FILTER (half = 2) - avg(is_flake::INTEGER) FILTER (half = 1))
      / nullif(sqrt(share * (1 - share) * 4 / runs), 0) AS rise,
    max(time) FILTER (is_flake) AS last_flake
  FROM own LEFT JOIN retries r USING (run_id, suite, classname, test) LEFT JOIN job_seconds j USING (run_id)
    LEFT JOIN test_seconds t USING (run_id) LEFT JOIN failed_tests f USING (run_id)
  GROUP BY suite, classname, test
)
-- Wilson's 95% interval.
SELECT suite, classname, test, runs, flakes, 100 * share AS flake_percent,
  100 * (flakes + 1.9208 - 1.96 * sqrt(flakes * (1 - share) + 0.9604)) / (runs + 3.8416) AS low_percent,
  100 * (flakes + 1.9208 + 1.96 * sqrt(flakes * (1 - share) + 0.9604)) / (runs + 3.8416) AS high_percent,
  failed_jobs, wasted_minutes,
  CASE WHEN rise > 1.96 THEN 'rising' WHEN rise < -1.96 THEN 'falling' ELSE 'no clear change' END AS trend,
  commits, jobs, last_flake
FROM counted
