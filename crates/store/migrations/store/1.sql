-- Tables are private and hold integer keys; each name is stored once. The views are the contract.
CREATE SCHEMA internal;
CREATE TABLE internal.format (version INTEGER NOT NULL);

CREATE TABLE internal.runs (
    run_key INTEGER NOT NULL,
    run_id VARCHAR NOT NULL,
    signal VARCHAR NOT NULL,
    format VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    label VARCHAR,
    commit_sha VARCHAR,
    commit_time TIMESTAMP,
    branch VARCHAR,
    started_at TIMESTAMP NOT NULL,
    job VARCHAR,
    url VARCHAR,
    tags VARCHAR NOT NULL, -- a JSON object
    items BIGINT NOT NULL,
    missing_files VARCHAR NOT NULL, -- a JSON array
    state VARCHAR
);
CREATE TABLE internal.run_files (
    run_key INTEGER NOT NULL,
    file_index INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    digest VARCHAR NOT NULL
);

CREATE TABLE internal.measures (
    key INTEGER NOT NULL,
    scope VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    unit VARCHAR NOT NULL
);
CREATE TABLE internal.samples (
    run_key INTEGER NOT NULL,
    measure_key INTEGER NOT NULL,
    sample_index INTEGER NOT NULL,
    value DOUBLE NOT NULL,
    higher_is_better BOOLEAN,
    exact BOOLEAN NOT NULL,
    is_summary BOOLEAN NOT NULL
);

CREATE TABLE internal.functions (key INTEGER NOT NULL, name VARCHAR NOT NULL);
CREATE TABLE internal.label_sets (key INTEGER NOT NULL, labels VARCHAR NOT NULL); -- JSON objects
CREATE TABLE internal.sample_types (
    run_key INTEGER NOT NULL,
    type_index INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    is_default BOOLEAN NOT NULL
);
CREATE TABLE internal.stacks (
    run_key INTEGER NOT NULL,
    sample_index INTEGER NOT NULL,
    function_keys INTEGER[] NOT NULL, -- root first
    labels_key INTEGER NOT NULL,
    weights DOUBLE[] NOT NULL -- by type_index
);
CREATE TABLE internal.function_costs (
    run_key INTEGER NOT NULL,
    type_index INTEGER NOT NULL,
    function_key INTEGER NOT NULL,
    self_value DOUBLE NOT NULL,
    total_value DOUBLE NOT NULL
);

CREATE TABLE internal.tests (
    key INTEGER NOT NULL,
    suite VARCHAR NOT NULL,
    class VARCHAR NOT NULL,
    name VARCHAR NOT NULL
);
CREATE TABLE internal.cases (
    run_key INTEGER NOT NULL,
    file_index INTEGER NOT NULL,
    case_index INTEGER NOT NULL,
    test_key INTEGER NOT NULL,
    status UTINYINT NOT NULL, -- passed, skipped, failed, errored
    duration_s DOUBLE,
    message VARCHAR
);
-- A row stands for a span of tests with consecutive keys and one outcome.
CREATE TABLE internal.results (
    run_key INTEGER NOT NULL,
    file_index INTEGER NOT NULL,
    first_key INTEGER NOT NULL,
    last_key INTEGER NOT NULL,
    outcome UTINYINT NOT NULL -- pass, fail, flake, skip
);

CREATE TABLE internal.findings (
    id VARCHAR NOT NULL,
    comparison VARCHAR NOT NULL,
    finding VARCHAR NOT NULL, -- JSON, as are the next two
    spark VARCHAR NOT NULL,
    chart VARCHAR NOT NULL
);
CREATE TABLE internal.compared_runs (comparison VARCHAR NOT NULL, run_id VARCHAR NOT NULL);

CREATE VIEW runs AS
SELECT run_id, signal, format, source, label, commit_sha, branch, started_at, job, url,
       tags::JSON::MAP(VARCHAR, VARCHAR) AS tags, commit_time, items,
       missing_files::JSON::VARCHAR[] AS missing_files, state
FROM internal.runs;

CREATE VIEW benchmark_samples AS
SELECT r.run_id, concat_ws('.', nullif(m.scope, ''), m.name) AS benchmark, m.metric, m.unit,
       s.value, s.higher_is_better, m.scope, m.name, s.is_summary
FROM internal.samples s
JOIN internal.runs r USING (run_key)
JOIN internal.measures m ON m.key = s.measure_key;

CREATE VIEW profile_stacks AS
WITH frames AS (
    SELECT run_key, sample_index, unnest(function_keys) AS key,
           generate_subscripts(function_keys, 1) AS depth
    FROM internal.stacks
), named AS (
    SELECT run_key, sample_index, list(f.name ORDER BY depth) AS frames
    FROM frames JOIN internal.functions f USING (key)
    GROUP BY ALL
)
SELECT r.run_id, t.name AS sample_type, t.unit, t.is_default,
       array_to_string(n.frames, ';') AS stack,
       l.labels::JSON::MAP(VARCHAR, VARCHAR) AS labels,
       s.weights[t.type_index + 1] AS value, n.frames
FROM internal.stacks s
JOIN internal.runs r USING (run_key)
JOIN internal.sample_types t USING (run_key)
JOIN named n USING (run_key, sample_index)
JOIN internal.label_sets l ON l.key = s.labels_key;

CREATE VIEW profile_functions AS
SELECT r.run_id, t.name AS sample_type, t.unit, t.is_default, f.name AS function,
       c.self_value, c.total_value
FROM internal.function_costs c
JOIN internal.runs r USING (run_key)
JOIN internal.sample_types t USING (run_key, type_index)
JOIN internal.functions f ON f.key = c.function_key;

CREATE VIEW test_cases AS
SELECT r.run_id, f.name AS file, t.suite, t.name AS test,
       ['passed', 'skipped', 'failed', 'errored'][c.status + 1] AS status,
       c.duration_s, c.message, t.class AS classname
FROM internal.cases c
JOIN internal.runs r USING (run_key)
JOIN internal.run_files f USING (run_key, file_index)
JOIN internal.tests t ON t.key = c.test_key;

CREATE VIEW test_results AS
SELECT r.run_id, f.name AS file, t.suite, t.name AS test,
       ['pass', 'fail', 'flake', 'skip'][x.outcome + 1] AS outcome, t.class AS classname
FROM (SELECT *, unnest(generate_series(first_key, last_key)) AS test_key FROM internal.results) x
JOIN internal.runs r USING (run_key)
JOIN internal.run_files f USING (run_key, file_index)
JOIN internal.tests t ON t.key = x.test_key;

-- The sandbox adds the triage columns, whose source is triage.toml.
CREATE VIEW findings AS
SELECT id, f.signal, f.subject, f.metric, f.unit, f.kind, f.change, f.severity, f.verdict,
       f.confidence, f.next_step, f.origin, f."group", f.recovered, f.before, f.after, f.delta,
       f."at".run_id AS at_run_id, f."at".commit AS at_commit, f."at".time AS at_time,
       f."at".range AS at_range, f.tags, f.summary, f.evidence
FROM (
    SELECT id, from_json(finding, '{
        "signal": "VARCHAR", "subject": "VARCHAR", "metric": "VARCHAR", "unit": "VARCHAR",
        "kind": "VARCHAR", "change": "VARCHAR", "severity": "VARCHAR", "verdict": "VARCHAR",
        "confidence": "VARCHAR", "next_step": "VARCHAR", "origin": "VARCHAR", "group": "VARCHAR",
        "recovered": "BOOLEAN", "before": "DOUBLE", "after": "DOUBLE", "delta": "DOUBLE",
        "at": {"run_id": "VARCHAR", "commit": "VARCHAR", "time": "TIMESTAMP",
               "range": {"from": "VARCHAR", "to": "VARCHAR"}},
        "tags": "MAP(VARCHAR, VARCHAR)", "summary": "VARCHAR",
        "evidence": [{"check": "VARCHAR", "effect": "VARCHAR", "detail": "VARCHAR"}]
    }') AS f
    FROM internal.findings
);

-- The mirror of OpenShift CI. What it holds is written in the same transaction as the rows.
CREATE TABLE internal.mirror_slices (
    dataset VARCHAR NOT NULL,
    ci_table VARCHAR NOT NULL,
    day DATE,
    release VARCHAR, -- NULL stands for all, as in the next two
    job VARCHAR,
    test VARCHAR,
    detail VARCHAR NOT NULL,
    fetched_at TIMESTAMP NOT NULL
);
CREATE TABLE internal.ci_junit (
    dataset VARCHAR NOT NULL,
    prowjob_build_id VARCHAR, prowjob_name VARCHAR, file_path VARCHAR, testsuite VARCHAR,
    test_name VARCHAR, test_id VARCHAR, release VARCHAR,
    success_val BIGINT, flake_count BIGINT, duration_ms BIGINT, success BOOLEAN, skipped BOOLEAN,
    modified_time TIMESTAMP, start_time TIMESTAMP, end_time TIMESTAMP,
    failure_message VARCHAR, failure_content VARCHAR,
    branch VARCHAR, platform VARCHAR, arch VARCHAR, network VARCHAR, upgrade VARCHAR
);
CREATE TABLE internal.ci_jobs (
    dataset VARCHAR NOT NULL,
    prowjob_build_id VARCHAR, prowjob_job_name VARCHAR, prowjob_url VARCHAR, prowjob_state VARCHAR,
    prowjob_type VARCHAR, org VARCHAR, repo VARCHAR, pr_number VARCHAR, base_ref VARCHAR,
    prowjob_start TIMESTAMP, prowjob_completion TIMESTAMP, is_release_verify BOOLEAN
);
CREATE TABLE internal.ci_job_variants (
    dataset VARCHAR NOT NULL,
    job_name VARCHAR, variant_name VARCHAR, variant_value VARCHAR
);
CREATE TABLE internal.ci_job_labels (
    dataset VARCHAR NOT NULL,
    prowjob_build_id VARCHAR, label VARCHAR, symptom_id VARCHAR, prowjob_start TIMESTAMP
);
CREATE TABLE internal.ci_junit_daily (
    dataset VARCHAR NOT NULL,
    day DATE, release VARCHAR, prowjob_name VARCHAR, testsuite VARCHAR, test_name VARCHAR,
    test_id VARCHAR, passes BIGINT, failures BIGINT, flakes BIGINT
);

CREATE SCHEMA ci_analysis_us;
CREATE VIEW ci_analysis_us.junit AS
SELECT * EXCLUDE (dataset) FROM internal.ci_junit WHERE dataset = 'ci_analysis_us';
CREATE VIEW ci_analysis_us.jobs AS
SELECT * EXCLUDE (dataset) FROM internal.ci_jobs WHERE dataset = 'ci_analysis_us';
CREATE VIEW ci_analysis_us.job_variants AS
SELECT * EXCLUDE (dataset) FROM internal.ci_job_variants WHERE dataset = 'ci_analysis_us';
CREATE VIEW ci_analysis_us.job_labels AS
SELECT * EXCLUDE (dataset) FROM internal.ci_job_labels WHERE dataset = 'ci_analysis_us';
CREATE VIEW ci_analysis_us.junit_daily AS
SELECT * EXCLUDE (dataset) FROM internal.ci_junit_daily WHERE dataset = 'ci_analysis_us';

CREATE SCHEMA ci_analysis_qe;
CREATE VIEW ci_analysis_qe.junit AS
SELECT * EXCLUDE (dataset) FROM internal.ci_junit WHERE dataset = 'ci_analysis_qe';
CREATE VIEW ci_analysis_qe.jobs AS
SELECT * EXCLUDE (dataset) FROM internal.ci_jobs WHERE dataset = 'ci_analysis_qe';
CREATE VIEW ci_analysis_qe.job_variants AS
SELECT * EXCLUDE (dataset) FROM internal.ci_job_variants WHERE dataset = 'ci_analysis_qe';
CREATE VIEW ci_analysis_qe.job_labels AS
SELECT * EXCLUDE (dataset) FROM internal.ci_job_labels WHERE dataset = 'ci_analysis_qe';
CREATE VIEW ci_analysis_qe.junit_daily AS
SELECT * EXCLUDE (dataset) FROM internal.ci_junit_daily WHERE dataset = 'ci_analysis_qe';

-- The owner is a run's id, or the address of a fetched reply.
CREATE TABLE internal.records (owner VARCHAR NOT NULL, kind VARCHAR NOT NULL, record VARCHAR NOT NULL);

CREATE VIEW workflow_runs AS
SELECT unnest(from_json(record, '{
        "job": "VARCHAR", "state": "VARCHAR", "commit_sha": "VARCHAR", "branch": "VARCHAR",
        "started_at": "TIMESTAMP", "url": "VARCHAR", "tags": "MAP(VARCHAR, VARCHAR)"
    }'))
FROM internal.records WHERE kind = 'job_run';

CREATE VIEW review_replies AS
SELECT unnest(from_json(record, '{
        "pr": "BIGINT", "endpoint": "VARCHAR", "address": "VARCHAR",
        "problem": "VARCHAR", "body": "VARCHAR"
    }'))
FROM internal.records WHERE kind = 'reply';

CREATE VIEW review_runs AS
SELECT unnest(from_json(record, '{
        "pr": "BIGINT", "run_id": "VARCHAR", "old_sha": "VARCHAR", "new_sha": "VARCHAR",
        "time": "TIMESTAMP", "arches": "VARCHAR[]"
    }'))
FROM internal.records WHERE kind = 'review_run';

CREATE VIEW review_rows AS
SELECT unnest(from_json(record, '{
        "pr": "BIGINT", "run_id": "VARCHAR", "endpoint": "VARCHAR",
        "test": "VARCHAR", "query_index": "INTEGER", "metric": "VARCHAR", "arch": "VARCHAR",
        "query": "VARCHAR", "old": "DOUBLE", "new": "DOUBLE", "diff": "DOUBLE", "threshold": "DOUBLE",
        "is_changed": "BOOLEAN", "is_unstable": "BOOLEAN",
        "tier": "JSON"
    }'))
FROM internal.records WHERE kind = 'review_row';

CREATE VIEW review_coverage AS
SELECT unnest(from_json(record, '{
        "pr": "BIGINT", "run_id": "VARCHAR", "test": "VARCHAR", "file_set": "VARCHAR",
        "path": "VARCHAR", "status": "VARCHAR", "touched_lines": "INTEGER", "covered_lines": "INTEGER"
    }'))
FROM internal.records WHERE kind = 'review_coverage';

CREATE VIEW review_change_points AS
SELECT unnest(from_json(record, '{
        "test": "VARCHAR", "query_index": "INTEGER", "metric": "VARCHAR", "arch": "VARCHAR",
        "time": "TIMESTAMP", "direction": "VARCHAR", "commit": "VARCHAR",
        "magnitude": "DOUBLE", "disparity": "DOUBLE", "trust": "VARCHAR"
    }'))
FROM internal.records WHERE kind = 'change_point';

CREATE VIEW review_master_counts AS
SELECT unnest(from_json(record, '{
        "pr": "BIGINT", "test": "VARCHAR", "query_index": "INTEGER", "metric": "VARCHAR", "arch": "VARCHAR",
        "runs": "BIGINT", "slower": "BIGINT", "faster": "BIGINT", "unstable": "BIGINT", "class": "VARCHAR"
    }'))
FROM internal.records WHERE kind = 'master_counts';

CREATE VIEW artifact_rows AS
SELECT owner AS run_id, unnest(from_json(record, '{
        "test": "VARCHAR", "query_index": "INTEGER", "metric": "VARCHAR", "arch": "VARCHAR",
        "query": "VARCHAR", "old": "DOUBLE", "new": "DOUBLE", "diff": "DOUBLE", "threshold": "DOUBLE",
        "is_changed": "BOOLEAN", "is_unstable": "BOOLEAN"
    }'))
FROM internal.records WHERE kind = 'artifact_row';

CREATE VIEW logs AS
SELECT owner AS run_id, unnest(from_json(record, '{
        "side": "VARCHAR", "revision": "VARCHAR", "git_hash": "VARCHAR", "build_id": "VARCHAR",
        "warning_count": "BIGINT", "warnings": "VARCHAR[]"
    }'))
FROM internal.records WHERE kind = 'log';

CREATE VIEW log_lines AS
SELECT run_id, first + generate_subscripts(lines, 1) - 1 AS line_number, unnest(lines) AS line
FROM (
    SELECT owner AS run_id, unnest(from_json(record, '{"first": "BIGINT", "lines": "VARCHAR[]"}'))
    FROM internal.records WHERE kind = 'log_lines'
);

CREATE VIEW zstack_functions AS
SELECT unnest(from_json(record, '{
        "source": "VARCHAR", "kind": "VARCHAR", "id": "VARCHAR", "label": "VARCHAR", "created_at": "TIMESTAMP",
        "function": "VARCHAR", "package": "VARCHAR", "self_pct": "DOUBLE", "cumulative_pct": "DOUBLE", "sample_count": "BIGINT"
    }'))
FROM internal.records WHERE kind = 'zstack_function';
