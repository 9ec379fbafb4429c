-- title: Minutes by job
-- As the CI service timed them. For a job whose times were not fetched, they are those of its tests.
-- engine: local
-- with: chosen_runs = tests/runs
-- param: top int = 50 | Rows to show
-- next: tests/costliest
WITH timed AS (
  SELECT *, coalesce(commit_time, started_at) AS time FROM ci_jobs
  WHERE role <> 'aggregate' AND @label = '' AND (@branch = '' OR branch = @branch) AND (@job = '' OR @job IN (job, workflow))
  /* if @since */ AND time::DATE >= @since
  /* if @until */ AND time::DATE <= @until
  QUALIFY @days = 0 OR time > coalesce((SELECT max(time) FROM chosen_runs), max(time) OVER ()) - to_days(@days::INTEGER)
), all_jobs AS (
  SELECT concat_ws(' / ', workflow, job) AS job, 'service' AS timed_by, state, duration_s, queued_s FROM timed
  UNION ALL
  SELECT coalesce(job, 'no job'), 'tests', any_value(state), sum(duration_s), NULL
  FROM test_cases JOIN chosen_runs r USING (run_id)
  WHERE NOT EXISTS (FROM timed WHERE coalesce(timed.workflow, timed.job) = r.job) GROUP BY run_id, job
)
SELECT job, round(sum(duration_s) / 60, 2) AS minutes,
  round(100 * sum(duration_s) / nullif(sum(sum(duration_s)) OVER (), 0), 1) AS share_percent, count(*) AS runs,
  if(count(state) > 0, count_if(state = 'failure')::BIGINT, NULL) AS failed,
  round(median(duration_s), 1) AS median_seconds, round(median(queued_s), 1) AS queued_seconds, timed_by
FROM all_jobs WHERE duration_s IS NOT NULL
GROUP BY job, timed_by
ORDER BY sum(duration_s) DESC, job
LIMIT @top
