-- title: Failures by message
-- Messages count as one when they differ only in ids, times, addresses and the like.
-- engine: local
-- with: failed = tests/failed-runs
-- param: top int = 50 | Rows to show
-- next: tests/failed-runs
SELECT signature, count(DISTINCT (run_id, suite, classname, test)) FILTER (outcome = 'fail') AS failures,
  count(DISTINCT (run_id, suite, classname, test)) FILTER (outcome = 'flake') AS retried,
  count(DISTINCT (suite, classname, test)) AS tests, count(DISTINCT run_id) AS runs,
  min(time) AS first_seen, max(time) AS last_seen, min(concat_ws(' › ', nullif(classname, ''), test)) AS example,
  nullif(array_to_string(list_sort(list_distinct(flatten(list(coalesce(owners, []))))), ', '), '') AS owner
FROM failed LEFT JOIN test_owners USING (suite, classname, test)
GROUP BY signature
ORDER BY failures DESC, retried DESC, signature
LIMIT @top
