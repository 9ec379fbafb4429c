SELECT test, query_index, metric, arch, new_sha[:7] AS commit, old, new
FROM review_rows JOIN review_runs USING (pr, run_id)
WHERE pr = @pr AND endpoint = 'run'
ORDER BY test, query_index, metric, arch, time
