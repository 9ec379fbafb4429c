-- title: The changed rows of a reviewed pull request, in each of its runs
-- engine: local
-- param: pr int | Pull request
-- next: clickhouse/master-counts
SELECT test, query_index, metric, arch, new_sha[:7] AS commit, old, new, round(100 * diff, 1) AS percent
FROM review_rows JOIN review_runs USING (pr, run_id)
WHERE pr = @pr AND endpoint = 'run' AND is_changed
ORDER BY test, query_index, metric, arch, time
