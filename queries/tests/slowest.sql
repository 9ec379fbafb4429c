-- title: Slowest tests
-- By the median of their tries.
-- engine: local
-- with: tries = tests/tries
-- param: top int = 50 | Rows to show
-- next: tests/history, tests/costliest
SELECT timed.*, array_to_string(owners, ', ') AS owner
FROM (SELECT suite, classname, test, median(duration_s) AS seconds, count(*) AS tries FROM tries GROUP BY ALL) timed
  LEFT JOIN test_owners USING (suite, classname, test)
ORDER BY seconds DESC, test, classname, suite
LIMIT @top
