-- title: Failures, flakes and minutes by owner
-- A test with several owners counts for each.
-- engine: local
-- with: results = tests/results
-- with: tries = tests/tries
-- next: tests/flakiest, tests/failures
WITH counted AS (
  SELECT suite, classname, test, count_if(outcome = 'fail' AND NOT is_flake) AS failures, count_if(is_flake) AS flakes
  FROM results GROUP BY ALL
), timed AS (
  SELECT suite, classname, test, sum(duration_s) AS seconds FROM tries GROUP BY ALL
)
SELECT owner, count(*) AS tests, sum(failures)::BIGINT AS failures, sum(flakes)::BIGINT AS flakes,
  round(sum(seconds) / 60, 2) AS minutes
FROM counted LEFT JOIN timed USING (suite, classname, test)
  LEFT JOIN (SELECT suite, classname, test, unnest(owners) AS owner FROM test_owners) USING (suite, classname, test)
GROUP BY owner
ORDER BY failures DESC, flakes DESC, minutes DESC, owner
