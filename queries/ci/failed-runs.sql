-- title: Runs that did not succeed, with links
-- Infrastructure failures are left out.
-- engine: bigquery
-- with: runs = ci/runs
-- param: top int = 50 | Rows to show
-- next: ci/most-failing-tests, ci/infra-failures
SELECT started_at, job, build_id, state, url
FROM runs
WHERE NOT succeeded AND NOT is_infra_failure
ORDER BY started_at DESC, build_id
LIMIT @top
