-- title: The health of the tests, in one row
-- A test is failing when its newest result in some job is a failure that was no flake.
-- engine: local
-- with: results = tests/results
-- next: tests/failures, tests/flakiest, tests/jobs
WITH by_job AS (
  SELECT suite, classname, test, count_if(is_flake) AS flakes,
    arg_max(outcome = 'fail' AND NOT is_flake, (time, started_at)) AS is_failing
  FROM results GROUP BY suite, classname, test, job
), by_test AS (
  SELECT sum(flakes) AS flakes, bool_or(is_failing) AS is_failing FROM by_job GROUP BY suite, classname, test
)
SELECT *
FROM (
  SELECT min(time)::DATE AS first_day, max(time)::DATE AS last_day, count(DISTINCT run_id) AS runs,
    count(DISTINCT run_id) FILTER (outcome = 'fail') AS failed_runs, round(100 * avg((outcome <> 'fail')::INTEGER), 2) AS pass_percent
  FROM results
), (
  SELECT count(*) AS tests, count(*) FILTER (is_failing) AS failing_tests, count(*) FILTER (flakes > 0) AS flaky_tests FROM by_test
)
