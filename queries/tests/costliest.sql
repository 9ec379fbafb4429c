-- title: Costliest tests
-- By the time of all their tries together.
-- engine: local
-- with: tries = tests/tries
-- param: top int = 50 | Rows to show
-- next: tests/history, tests/jobs
SELECT suite, classname, test, round(seconds / 60, 2) AS minutes,
  round(100 * seconds / nullif(sum(seconds) OVER (), 0), 1) AS share_percent, tries, array_to_string(owners, ', ') AS owner
FROM (SELECT suite, classname, test, sum(duration_s) AS seconds, count(*) AS tries FROM tries GROUP BY ALL)
  LEFT JOIN test_owners USING (suite, classname, test)
ORDER BY seconds DESC, test, classname, suite
LIMIT @top
