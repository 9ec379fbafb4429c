-- The store is an index of the archive. These are the archive's entries that it holds.
CREATE TABLE internal.indexed (entry VARCHAR NOT NULL, "at" TIMESTAMP NOT NULL);

-- No archive has this entry, so the first use copies what format 1 stored into the archive.
INSERT INTO internal.indexed
SELECT 'format 1', TIMESTAMP 'epoch'
WHERE EXISTS (FROM internal.runs) OR EXISTS (FROM internal.records) OR EXISTS (FROM internal.findings);

-- The tests of presubmit jobs, which BigQuery keeps apart from the others.
CREATE TABLE internal.ci_junit_pr AS FROM internal.ci_junit LIMIT 0;
CREATE VIEW ci_analysis_us.junit_pr AS
SELECT * EXCLUDE (dataset) FROM internal.ci_junit_pr WHERE dataset = 'ci_analysis_us';
CREATE VIEW ci_analysis_qe.junit_pr AS
SELECT * EXCLUDE (dataset) FROM internal.ci_junit_pr WHERE dataset = 'ci_analysis_qe';

-- Small facts about the index itself, as JSON.
CREATE TABLE internal.state (key VARCHAR NOT NULL, value VARCHAR NOT NULL);

-- Also the commits between those that were measured, and each short spelling.
CREATE TABLE internal.commits (
    id VARCHAR NOT NULL,
    parents VARCHAR, -- a JSON array
    time TIMESTAMP,
    subject VARCHAR,
    author VARCHAR,
    url VARCHAR
);

CREATE TABLE internal.described_runs (
    run_key INTEGER NOT NULL,
    run_id VARCHAR NOT NULL,
    signal VARCHAR NOT NULL,
    format VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    label VARCHAR,
    commit_sha VARCHAR, -- the longest known spelling
    commit_time TIMESTAMP,
    branch VARCHAR,
    started_at TIMESTAMP NOT NULL,
    job VARCHAR,
    url VARCHAR,
    tags VARCHAR NOT NULL, -- a JSON object, as are machine and identity
    items BIGINT NOT NULL,
    missing_files VARCHAR NOT NULL, -- a JSON array
    state VARCHAR,
    role VARCHAR NOT NULL,
    machine VARCHAR NOT NULL,
    identity VARCHAR NOT NULL
);

-- Format 1 had a run's role and machine in its tags. It did not say whether a time was given, but a file's own time
-- has a fraction of a second, where a given one has at most the few microseconds that keep a table's order.
INSERT INTO internal.described_runs
SELECT *,
    CASE
        WHEN (tags ->> 'side') IS NOT NULL AND (format LIKE 'clickhouse%' OR format LIKE 'perf-ci-%') THEN 'comparison_side'
        WHEN (tags ->> 'build_id') IS NOT NULL AND (tags ->> 'attempt') IS NULL
            AND (job LIKE '%aggregated%' OR job LIKE 'aggregator-%') THEN 'aggregate'
        WHEN (tags ->> 'pr') IS NOT NULL THEN 'pull_request'
        ELSE 'main_line'
    END,
    json_object(
        'cpu', if(format IN ('go', 'go-test', 'pytest'), tags ->> 'cpu', NULL),
        'cores', if(format = 'google', try_cast(tags ->> 'cpus' AS UINTEGER), NULL),
        'system', if(format IN ('go', 'go-test'), tags ->> 'goos', NULL),
        'host', if(format IN ('google', 'pytest'), tags ->> 'host', NULL)
    ),
    json_object(
        'anchor', coalesce(commit_sha, run_id),
        'is_dated', format = 'data-js' OR epoch_us(started_at) % 1000000 < 1000,
        'is_row', format IN ('table', 'data-js') OR format LIKE 'perf-ci-%'
    )
FROM internal.runs ORDER BY run_key;

DROP TABLE internal.runs;
ALTER TABLE internal.described_runs RENAME TO runs;

CREATE VIEW commits AS
SELECT commit_sha, coalesce(measured.time, known.time) AS time, subject, author, url,
    parents::JSON::VARCHAR[] AS parents, runs
FROM (
    SELECT commit_sha, min(commit_time) AS time, count(*) AS runs
    FROM internal.runs WHERE commit_sha IS NOT NULL GROUP BY ALL
) measured LEFT JOIN internal.commits known ON known.id = commit_sha;

-- Only profiles that have callers but no stacks have rows here.
CREATE TABLE internal.calls (
    run_key INTEGER NOT NULL,
    caller_key INTEGER, -- NULL for the callee's whole cost, whoever called it
    callee_key INTEGER NOT NULL,
    weights DOUBLE[] NOT NULL -- by type_index, with callees; NULL where the profiler does not say
);

CREATE VIEW profile_calls AS
SELECT r.run_id, t.name AS sample_type, t.unit, t.is_default, caller.name AS caller, callee.name AS callee,
       c.weights[t.type_index + 1] AS value
FROM internal.calls c
JOIN internal.runs r USING (run_key)
JOIN internal.sample_types t USING (run_key)
JOIN internal.functions caller ON caller.key = c.caller_key
JOIN internal.functions callee ON callee.key = c.callee_key;

-- A finding's owner was a name in words, and is a scope in JSON.
CREATE TEMP TABLE scopes AS
WITH named AS (
    SELECT DISTINCT comparison, regexp_extract(
        comparison, '^scan of tests (\{.*?\}) (\{.*?\}) (?:None|Some\((".*")\)) (\{.*\})$',
        ['line', 'base_tags', 'job', 'tags']
    ) AS part
    FROM internal.findings
), scans_of_tests AS (
    SELECT comparison, format(
        '{{"kind": "tests", "line": {}, "selection": {{"job": {}, "tags": {}, "base_tags": {}}}}}',
        part.line, coalesce(nullif(part.job, ''), 'null'), part.tags, part.base_tags
    ) AS scope
    FROM named
)
SELECT comparison,
    CASE
        WHEN json_valid(scope) THEN scope
        WHEN comparison LIKE 'scan of benchmarks %' THEN '{"kind": "benchmarks"}'
        WHEN comparison LIKE 'scan of profiles %' THEN '{"kind": "profiles"}'
        WHEN comparison SIMILAR TO 'scan [0-9a-f]{16}' THEN '{"kind": "reports"}'
        WHEN comparison IN (SELECT comparison FROM internal.compared_runs)
            THEN json_object('kind', 'comparison', 'id', comparison)::VARCHAR
        ELSE json_object('kind', 'service', 'name', comparison)::VARCHAR
    END AS scope
FROM scans_of_tests;

-- Format 1 kept no comparison's sides, only which runs it read.
INSERT INTO internal.records
SELECT 'comparison ' || comparison, 'saved_comparison',
    json_object('id', comparison, 'rests_on', list(run_id ORDER BY run_id))
FROM internal.compared_runs JOIN scopes USING (comparison)
WHERE (scope ->> 'kind') = 'comparison'
GROUP BY comparison;

CREATE TABLE internal.scoped_findings (
    id VARCHAR NOT NULL,
    scope VARCHAR NOT NULL, -- JSON, as are the next three
    finding VARCHAR NOT NULL,
    spark VARCHAR NOT NULL,
    chart VARCHAR NOT NULL
);

INSERT INTO internal.scoped_findings
SELECT id, scope, finding, spark, chart FROM internal.findings JOIN scopes USING (comparison);

DROP TABLE internal.findings;
DROP TABLE internal.compared_runs;
DROP TABLE scopes;
ALTER TABLE internal.scoped_findings RENAME TO findings;

ALTER TABLE internal.cases ADD COLUMN details VARCHAR;
ALTER TABLE internal.cases ADD COLUMN source_file VARCHAR;
ALTER TABLE internal.cases ADD COLUMN line INTEGER;
ALTER TABLE internal.cases ADD COLUMN properties VARCHAR; -- a JSON object

-- The mirror's runs, without those that were also imported. A job's day stands for a run where only its counts are held.
CREATE VIEW internal.mirror_runs AS
WITH tested AS (
    SELECT dataset, prowjob_build_id AS build_id, min(prowjob_name) AS job, min(release) AS release,
           min(modified_time) AS time, list(DISTINCT modified_time::DATE) AS days, count(*) AS items
    FROM internal.ci_junit GROUP BY ALL
), started AS (
    SELECT dataset, prowjob_build_id AS build_id, min(prowjob_job_name) AS job, min(prowjob_url) AS url,
           min(prowjob_state) AS state, min(prowjob_start) AS time, min(base_ref) AS branch,
           min(pr_number) FILTER (prowjob_type = 'presubmit') AS pr,
           min(epoch(prowjob_completion - prowjob_start)) FILTER (prowjob_completion >= prowjob_start) AS duration_s
    FROM internal.ci_jobs GROUP BY ALL
), builds AS (
    SELECT dataset, build_id AS run_id, build_id, coalesce(s.job, t.job) AS job, release, url, pr, branch, duration_s, items,
           if((dataset, build_id) IN (SELECT (dataset, prowjob_build_id) FROM internal.ci_job_labels WHERE label = 'InfraFailure'),
              'error', state) AS state,
           coalesce(s.time, t.time) AS time,
           build_id IN (SELECT tags ->> 'build_id' FROM internal.runs WHERE (tags ->> 'build_id') IS NOT NULL) AS is_imported
    FROM tested t FULL JOIN started s USING (dataset, build_id)
), counted AS (
    SELECT dataset, concat_ws('/', prowjob_name, day, release) AS run_id, prowjob_name AS job, release,
           day::TIMESTAMP AS time, count(*) AS items, false AS is_imported
    FROM internal.ci_junit_daily
    ANTI JOIN (SELECT dataset, job AS prowjob_name, unnest(days) AS day FROM tested) USING (dataset, prowjob_name, day)
    GROUP BY ALL
), variants AS (
    SELECT dataset, job_name AS job, json_group_object(variant_name, variant_value)::VARCHAR AS variants,
           bool_or(lower(variant_name) = 'aggregation' AND variant_value = 'aggregated') AS is_aggregate
    FROM internal.ci_job_variants WHERE variant_name <> '' AND variant_value <> '' GROUP BY ALL
)
SELECT * EXCLUDE (is_imported, is_aggregate),
    CASE
        WHEN is_aggregate OR job LIKE '%aggregated%' OR job LIKE 'aggregator-%' THEN 'aggregate'
        WHEN pr IS NOT NULL THEN 'pull_request'
        ELSE 'main_line'
    END AS role,
    json_merge_patch(coalesce(variants, '{}'), json_object('Release', release, 'build_id', build_id, 'pr', pr))
        ::MAP(VARCHAR, VARCHAR) AS tags
FROM (FROM builds UNION ALL BY NAME FROM counted) LEFT JOIN variants USING (dataset, job)
WHERE run_id IS NOT NULL AND time IS NOT NULL AND NOT is_imported;

-- Statuses and outcomes have the codes of internal.cases and internal.results. Readers join these to the runs above.
CREATE VIEW internal.mirror_cases AS
SELECT dataset, prowjob_build_id AS run_id, file_path AS file, coalesce(testsuite, '') AS suite, test_name AS name,
       CASE WHEN skipped THEN 1 WHEN success_val > 0 THEN 0 ELSE 2 END::UTINYINT AS status,
       CASE WHEN skipped THEN 3 WHEN flake_count > 0 THEN 2 WHEN success_val > 0 THEN 0 ELSE 1 END::UTINYINT AS outcome,
       duration_ms / 1000 AS duration_s,
       coalesce(nullif(failure_message, ''), nullif(left(failure_content, 1000), '')) AS message,
       nullif(left(failure_content, 16384), '') AS details
FROM internal.ci_junit WHERE test_name IS NOT NULL;

CREATE VIEW internal.mirror_results AS
SELECT dataset, run_id, file, suite, name, if(bool_or(outcome = 2), 2, min(outcome))::UTINYINT AS outcome
FROM internal.mirror_cases GROUP BY dataset, run_id, file, suite, name
UNION ALL
SELECT dataset, concat_ws('/', prowjob_name, day, release), NULL, coalesce(testsuite, ''), test_name,
       unnest(repeat([0], passes) || repeat([1], failures) || repeat([2], flakes))::UTINYINT
FROM internal.ci_junit_daily WHERE test_name IS NOT NULL;

CREATE OR REPLACE VIEW runs AS
SELECT run_id, signal, format, source, label, commit_sha, branch, started_at, job, url,
    tags::JSON::MAP(VARCHAR, VARCHAR) AS tags, commit_time, items,
    missing_files::JSON::VARCHAR[] AS missing_files, state, role,
    machine ->> 'cpu' AS cpu, (machine ->> 'cores')::INTEGER AS cores, machine ->> 'system' AS system,
    machine ->> 'host' AS host
FROM internal.runs
UNION ALL BY NAME
SELECT run_id, 'test' AS signal, 'mirror' AS format, dataset AS source, branch, time AS started_at, job, url, tags, items,
    []::VARCHAR[] AS missing_files, state, role
FROM internal.mirror_runs WHERE items > 0;

CREATE OR REPLACE VIEW test_cases AS
SELECT r.run_id, f.name AS file, t.suite, t.name AS test,
       ['passed', 'skipped', 'failed', 'errored'][c.status + 1] AS status,
       c.duration_s, c.message, t.class AS classname,
       c.details, c.source_file, c.line, c.properties::JSON::MAP(VARCHAR, VARCHAR) AS properties
FROM internal.cases c
JOIN internal.runs r USING (run_key)
JOIN internal.run_files f USING (run_key, file_index)
JOIN internal.tests t ON t.key = c.test_key
UNION ALL
SELECT run_id, file, suite, name, ['passed', 'skipped', 'failed'][status + 1], duration_s, message, '', details, NULL, NULL, NULL
FROM internal.mirror_cases SEMI JOIN internal.mirror_runs USING (dataset, run_id);

CREATE OR REPLACE VIEW test_results AS
SELECT r.run_id, f.name AS file, t.suite, t.name AS test,
       ['pass', 'fail', 'flake', 'skip'][x.outcome + 1] AS outcome, t.class AS classname
FROM (SELECT *, unnest(generate_series(first_key, last_key)) AS test_key FROM internal.results) x
JOIN internal.runs r USING (run_key)
JOIN internal.run_files f USING (run_key, file_index)
JOIN internal.tests t ON t.key = x.test_key
UNION ALL
SELECT run_id, file, suite, name, ['pass', 'fail', 'flake', 'skip'][outcome + 1], ''
FROM internal.mirror_results SEMI JOIN internal.mirror_runs USING (dataset, run_id);

-- The sandbox adds the signature, as test_failures. A report may tell of a failed try within the case that passed.
CREATE VIEW internal.failures AS
SELECT r.run_id, t.suite, t.name AS test, c.message, c.details, t.class AS classname,
       ['fail', 'flake'][x.outcome] AS outcome, f.name AS file, c.source_file, c.line,
       c.properties::JSON::MAP(VARCHAR, VARCHAR) AS properties
FROM (SELECT *, unnest(generate_series(first_key, last_key)) AS test_key FROM internal.results WHERE outcome IN (1, 2)) x
JOIN internal.cases c USING (run_key, file_index, test_key)
JOIN internal.runs r USING (run_key)
JOIN internal.run_files f USING (run_key, file_index)
JOIN internal.tests t ON t.key = test_key
WHERE c.status >= 2 OR c.status = 0 AND c.message IS NOT NULL
UNION ALL
SELECT c.run_id, c.suite, c.name, c.message, c.details, '', if(x.outcome = 1, 'fail', 'flake'), c.file, NULL, NULL, NULL
FROM (FROM internal.mirror_cases SEMI JOIN internal.mirror_runs USING (dataset, run_id) WHERE outcome IN (1, 2)) c
JOIN internal.mirror_results x
  ON (x.dataset, x.run_id, x.suite, x.name) = (c.dataset, c.run_id, c.suite, c.name) AND x.file IS NOT DISTINCT FROM c.file
WHERE c.status = 2 OR c.message IS NOT NULL;

CREATE VIEW ci_jobs AS
WITH fetched AS (
    SELECT name AS job, nullif(run.job, name) AS workflow, run.tags['build_id'] AS build_id,
           try_cast(run.tags['attempt'] AS INTEGER) AS attempt, run.state, run.started_at, duration_s, queued_s, runner,
           run.commit_sha, run.commit_time, run.branch, run.role, run.url, run.tags
    FROM (
        SELECT unnest(from_json(record, '{
                "name": "VARCHAR", "duration_s": "DOUBLE", "queued_s": "DOUBLE", "runner": "VARCHAR",
                "run": {"job": "VARCHAR", "state": "VARCHAR", "started_at": "TIMESTAMP", "commit_sha": "VARCHAR",
                        "commit_time": "TIMESTAMP", "branch": "VARCHAR", "role": "VARCHAR", "url": "VARCHAR",
                        "tags": "MAP(VARCHAR, VARCHAR)"}
            }'))
        FROM internal.records WHERE kind = 'ci_job'
    )
)
FROM fetched
UNION ALL BY NAME
SELECT job, build_id, state, time AS started_at, duration_s, branch, role, url, tags
FROM internal.mirror_runs ANTI JOIN fetched USING (job, build_id) WHERE duration_s IS NOT NULL;
