-- Imported runs and the mirror as one history. Keys of the mirror's runs and tests are negative.
CREATE OR REPLACE TEMP TABLE keyed_mirror_runs AS
SELECT -(row_number() OVER (ORDER BY time, build_id, job, dataset))::INTEGER AS run_key, * EXCLUDE (tags, role)
FROM internal.mirror_runs;

CREATE OR REPLACE TEMP TABLE mirror_tests AS
SELECT coalesce(any_value(key), -(row_number() OVER (ORDER BY suite, name)))::INTEGER AS key, suite, '' AS class, name
FROM (
    SELECT coalesce(testsuite, '') AS suite, test_name AS name FROM internal.ci_junit
    UNION SELECT coalesce(testsuite, ''), test_name FROM internal.ci_junit_daily
) LEFT JOIN (FROM internal.tests WHERE class = '') USING (suite, name)
WHERE name IS NOT NULL
GROUP BY suite, name;

CREATE OR REPLACE TEMP VIEW all_tests AS FROM internal.tests UNION ALL FROM mirror_tests WHERE key < 0;

-- Outcomes are 0 for a pass, 1 for a failure and 2 for a flake.
CREATE OR REPLACE TEMP VIEW all_results AS
SELECT run_key, first_key, last_key, outcome FROM internal.results WHERE outcome < 3
UNION ALL
SELECT run_key, key, key, outcome
FROM internal.mirror_results JOIN keyed_mirror_runs USING (dataset, run_id) JOIN mirror_tests USING (suite, name)
WHERE outcome < 3;

CREATE OR REPLACE TEMP VIEW all_cases AS
SELECT run_key, test_key, status = 0 AS has_passed, duration_s, message, details FROM internal.cases WHERE status <> 1
UNION ALL
SELECT run_key, key, outcome = 0, c.duration_s, message, details
FROM internal.mirror_cases c JOIN keyed_mirror_runs USING (dataset, run_id) JOIN mirror_tests USING (suite, name)
WHERE outcome < 3;
