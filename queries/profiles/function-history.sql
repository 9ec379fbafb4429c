-- title: A function's share over time
-- engine: local
-- param: function string | Part of its name
-- param: label string = "" | Label, or empty for all runs
-- next: profiles/top-functions
SELECT coalesce(commit_time, started_at) AS time, commit_sha[:7] AS commit, run_id, function, self_value, unit,
  round(100 * self_value / sum(self_value) OVER (PARTITION BY run_id), 2) AS self_percent
FROM profile_functions JOIN runs USING (run_id)
WHERE is_default AND (@label = '' OR label = @label)
QUALIFY contains(function, @function)
ORDER BY function, time
