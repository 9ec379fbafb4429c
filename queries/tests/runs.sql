-- title: Runs of tests, imported, fetched and mirrored
-- The other queries under tests/ read these runs. Aggregated jobs are left out, since they repeat the results of others.
-- engine: local
-- param: since date = "" | First day, or empty for all
-- param: until date = "" | Last day, or empty for all
-- param: days int = 0 | Only so many days up to the newest run, or 0 for all
-- param: branch string = "" | Branch, or empty for all
-- param: job string = "" | Job, or empty for all
-- param: label string = "" | Label, or empty for all
-- next: tests/summary
WITH stored AS (
  SELECT *, coalesce(commit_time, started_at) AS time FROM runs WHERE signal = 'test' AND role <> 'aggregate'
), tagged AS (
  SELECT commit_sha, unnest(map_keys(tags)) AS key, unnest(map_values(tags)) AS value FROM stored
), numbering AS (
  -- A tag none of whose values comes again on another commit says which run it is, and not where that ran.
  SELECT coalesce(list(key), []) || ['attempt', 'build_id', 'host', 'pr'] AS keys
  FROM (
    SELECT key FROM (SELECT key, value, count(DISTINCT commit_sha) AS commits, min(commit_sha) AS one FROM tagged GROUP BY ALL)
    GROUP BY key HAVING max(commits) = 1 AND count(DISTINCT one) > 1
  )
), chosen AS (
  FROM stored WHERE (@branch = '' OR branch = @branch) AND (@job = '' OR job = @job) AND (@label = '' OR label = @label)
  /* if @since */ AND time::DATE >= @since
  /* if @until */ AND time::DATE <= @until
  QUALIFY @days = 0 OR time > max(time) OVER () - to_days(@days::INTEGER)
)
SELECT run_id, time, started_at, job, branch, commit_sha, state, url,
  coalesce(state IN ('error', 'aborted'), false) AS is_broken_run,
  tags['build_id'] AS build_id, coalesce(try_cast(tags['attempt'] AS INTEGER), 1) AS attempt,
  concat(job, list_sort(list_filter(map_entries(tags), lambda tag: NOT list_contains(keys, tag.key)))::VARCHAR) AS variant
FROM chosen, numbering
ORDER BY time DESC, started_at DESC
