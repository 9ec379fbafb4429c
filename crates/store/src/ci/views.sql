-- Imported runs and the mirror as one history. Keys of the mirror's runs and tests are negative.
CREATE OR REPLACE TEMP TABLE mirror_runs AS
WITH tested AS (
    SELECT dataset, prowjob_build_id AS build_id, min(prowjob_name) AS job, min(release) AS release,
           min(modified_time) AS time, list(DISTINCT modified_time::DATE) AS days
    FROM internal.ci_junit GROUP BY ALL
), started AS (
    SELECT dataset, prowjob_build_id AS build_id, min(prowjob_job_name) AS job, min(prowjob_url) AS url,
           min(prowjob_state) AS state, min(prowjob_start) AS time,
           min(pr_number) FILTER (prowjob_type = 'presubmit') AS pr
    FROM internal.ci_jobs GROUP BY ALL
), builds AS (
    SELECT dataset, build_id, NULL::DATE AS day, coalesce(s.job, t.job) AS job, release, url, pr,
           if((dataset, build_id) IN (SELECT (dataset, prowjob_build_id) FROM internal.ci_job_labels WHERE label = 'InfraFailure'),
              'error', state) AS state,
           coalesce(s.time, t.time) AS time
    FROM tested t FULL JOIN started s USING (dataset, build_id)
    WHERE build_id NOT IN (SELECT tags ->> 'build_id' FROM internal.runs WHERE (tags ->> 'build_id') IS NOT NULL)
), counted AS (
    -- Counts stand in for a job's day only where its rows are not held.
    SELECT DISTINCT dataset, NULL AS build_id, day, prowjob_name AS job, release, NULL AS url, NULL AS pr, NULL AS state,
           day::TIMESTAMP AS time
    FROM internal.ci_junit_daily
    ANTI JOIN (SELECT dataset, job AS prowjob_name, unnest(days) AS day FROM tested) USING (dataset, prowjob_name, day)
), variants AS (
    SELECT dataset, job_name AS job, json_group_object(variant_name, variant_value)::VARCHAR AS variants
    FROM internal.ci_job_variants WHERE variant_name <> '' AND variant_value <> '' GROUP BY ALL
)
SELECT -(row_number() OVER (ORDER BY time, build_id, job, dataset))::INTEGER AS run_key, *
FROM (FROM builds UNION ALL FROM counted) LEFT JOIN variants USING (dataset, job)
WHERE time IS NOT NULL;

CREATE OR REPLACE TEMP TABLE mirror_tests AS
SELECT coalesce(any_value(key), -(row_number() OVER (ORDER BY suite, name)))::INTEGER AS key, suite, '' AS class, name
FROM (
    SELECT coalesce(testsuite, '') AS suite, test_name AS name FROM internal.ci_junit
    UNION SELECT coalesce(testsuite, ''), test_name FROM internal.ci_junit_daily
) LEFT JOIN (FROM internal.tests WHERE class = '') USING (suite, name)
WHERE name IS NOT NULL
GROUP BY suite, name;

CREATE OR REPLACE TEMP VIEW all_tests AS FROM internal.tests UNION ALL FROM mirror_tests WHERE key < 0;

CREATE OR REPLACE TEMP VIEW mirror_cases AS
SELECT r.run_key, t.key AS test_key, file_path, duration_ms / 1000 AS duration_s,
       coalesce(nullif(failure_message, ''), nullif(left(failure_content, 1000), '')) AS message,
       CASE WHEN flake_count > 0 THEN 2 WHEN success_val > 0 THEN 0 ELSE 1 END::UTINYINT AS outcome
FROM internal.ci_junit j
JOIN mirror_runs r ON r.dataset = j.dataset AND r.build_id = j.prowjob_build_id
JOIN mirror_tests t ON t.suite = coalesce(j.testsuite, '') AND t.name = j.test_name
WHERE NOT coalesce(skipped, false);

-- Outcomes are 0 for a pass, 1 for a failure and 2 for a flake.
CREATE OR REPLACE TEMP VIEW all_results AS
SELECT run_key, first_key, last_key, outcome FROM internal.results WHERE outcome < 3
UNION ALL
SELECT run_key, test_key, test_key, if(max(outcome) = 2, 2, min(outcome))::UTINYINT FROM mirror_cases GROUP BY run_key, test_key, file_path
UNION ALL
SELECT r.run_key, t.key, t.key, unnest(repeat([0], passes) || repeat([1], failures) || repeat([2], flakes))::UTINYINT
FROM internal.ci_junit_daily d
JOIN mirror_runs r ON r.dataset = d.dataset AND r.day = d.day AND r.job = d.prowjob_name AND r.release IS NOT DISTINCT FROM d.release
JOIN mirror_tests t ON t.suite = coalesce(d.testsuite, '') AND t.name = d.test_name;

CREATE OR REPLACE TEMP VIEW all_cases AS
SELECT run_key, test_key, status = 0 AS has_passed, duration_s, message FROM internal.cases WHERE status <> 1
UNION ALL
SELECT run_key, test_key, outcome = 0, duration_s, message FROM mirror_cases;
