-- title: Runs in which a test failed, with links
-- engine: bigquery
-- with: results = ci/results
-- param: test string | Test name
-- param: top int = 50 | Rows to show
-- next: ci/failure-messages, ci/test-by-job
SELECT DISTINCT day, job, build_id, url
FROM results
WHERE outcome = 'fail'
ORDER BY day DESC, build_id DESC
LIMIT @top
