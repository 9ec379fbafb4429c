-- title: Every test result, and whether it was a flake
-- A flake passed on a retry, or failed on a commit on which it also passed in the same job and variant.
-- Skips are left out, and so are runs that broke down or were aborted.
-- engine: local
-- with: chosen_runs = tests/runs
-- param: owner string = "" | Owner, or empty for all
-- next: tests/flakiest
WITH counted AS (
  SELECT r.*, suite, classname, test, outcome
  FROM test_results JOIN chosen_runs r USING (run_id)
  /* if @owner */ SEMI JOIN (FROM test_owners WHERE list_contains(owners, @owner)) USING (suite, classname, test)
  WHERE outcome <> 'skip' AND NOT is_broken_run
), failed_commits AS (
  SELECT DISTINCT suite, classname, test, commit_sha, variant FROM counted WHERE outcome = 'fail'
), mixed AS (
  SELECT DISTINCT suite, classname, test, commit_sha, variant, true AS has_passed
  FROM counted JOIN failed_commits USING (suite, classname, test, commit_sha, variant) WHERE outcome <> 'fail'
)
SELECT run_id, time, started_at, job, build_id, attempt, commit_sha, url, suite, classname, test, outcome,
  outcome = 'flake' OR outcome = 'fail' AND has_passed IS NOT NULL AS is_flake
FROM counted LEFT JOIN mixed USING (suite, classname, test, commit_sha, variant)
