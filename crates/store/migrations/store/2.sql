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

CREATE OR REPLACE VIEW runs AS
SELECT run_id, signal, format, source, label, commit_sha, branch, started_at, job, url,
    tags::JSON::MAP(VARCHAR, VARCHAR) AS tags, commit_time, items,
    missing_files::JSON::VARCHAR[] AS missing_files, state, role,
    machine ->> 'cpu' AS cpu, (machine ->> 'cores')::INTEGER AS cores, machine ->> 'system' AS system,
    machine ->> 'host' AS host
FROM internal.runs;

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
