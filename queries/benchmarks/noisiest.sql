-- title: Noisiest benchmarks
-- The spread is the interquartile range within a run, as a percentage of its median.
-- engine: local
-- param: label string = "" | Label, or empty for all runs
-- param: top int = 50 | Rows to show
-- next: benchmarks/history
WITH spreads AS (
  SELECT run_id, benchmark, (quantile_cont(value, 0.75) - quantile_cont(value, 0.25)) / median(value) AS spread
  FROM benchmark_samples JOIN runs USING (run_id)
  WHERE metric = 'time' AND (@label = '' OR label = @label)
  GROUP BY ALL
  HAVING count(*) > 1 AND median(value) > 0
)
SELECT benchmark, round(100 * median(spread), 1) AS spread_percent, count(*) AS runs
FROM spreads
GROUP BY ALL
ORDER BY spread_percent DESC, benchmark
LIMIT @top
