-- title: Flakiest tests
-- By the share of runs in which a test passed only on a retry, or failed on a commit on which it also passed.
-- A test that has flaked on three commits is worth a quarantine.
-- engine: local
-- with: flakes = tests/flakes
-- param: top int = 50 | Rows to show
-- next: tests/history, tests/failures
SELECT suite, classname, test, runs, flakes, round(flake_percent, 1) AS flake_percent,
  round(low_percent, 1) AS low_percent, round(high_percent, 1) AS high_percent,
  failed_jobs, round(wasted_minutes, 2) AS wasted_minutes, trend, jobs, last_flake, array_to_string(owners, ', ') AS owner,
  CASE
    WHEN q.state = 'steady' THEN 'ready for release'
    WHEN q.state = 'active' THEN 'until ' || q.until
    WHEN commits >= 3 THEN 'proposed'
  END AS quarantine
FROM flakes LEFT JOIN test_owners USING (suite, classname, test)
  LEFT JOIN (FROM quarantine QUALIFY row_number() OVER (PARTITION BY suite, classname, test ORDER BY until DESC) = 1) q
  USING (suite, classname, test)
ORDER BY flakes.flake_percent DESC, flakes.low_percent DESC, test, classname, suite
LIMIT @top
