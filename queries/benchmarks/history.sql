-- title: A benchmark over time
-- engine: local
-- param: benchmark string | Part of its name
-- param: metric string = time | Metric
-- param: label string = "" | Label, or empty for all runs
-- next: benchmarks/noisiest, profiles/top-functions
SELECT coalesce(commit_time, started_at) AS time, commit_sha[:7] AS commit, run_id, benchmark,
  median(value) AS median, unit, count(*) AS samples
FROM benchmark_samples JOIN runs USING (run_id)
WHERE contains(benchmark, @benchmark) AND metric = @metric AND (@label = '' OR label = @label)
GROUP BY ALL
ORDER BY benchmark, time
