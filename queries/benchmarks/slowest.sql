-- title: Slowest benchmarks
-- engine: local
-- param: label string = "" | Label, or empty for all runs
-- param: top int = 50 | Rows to show
-- next: benchmarks/history, benchmarks/noisiest
SELECT benchmark, median(value) AS seconds, count(*) AS samples
FROM benchmark_samples JOIN runs USING (run_id)
WHERE metric = 'time' AND (@label = '' OR label = @label)
GROUP BY ALL
ORDER BY seconds DESC, benchmark
LIMIT @top
