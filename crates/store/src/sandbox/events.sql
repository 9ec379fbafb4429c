CREATE TEMP VIEW IF NOT EXISTS events AS
SELECT
    event ->> 'id' AS id,
    event ->> 'title' AS title,
    event ->> 'section' AS section,
    event ->> 'severity' AS severity,
    (event ->> '$.at.time')::TIMESTAMP AS time,
    event ->> '$.at.commit' AS commit_sha,
    event ->> '$.at.run_id' AS run_id,
    event ->> 'size_text' AS size_text,
    event ->> 'summary' AS summary,
    event ->> 'next_step' AS next_step,
    (event -> 'findings')::VARCHAR[] AS findings,
    from_json(
        event -> 'commits',
        '[{"commit": "VARCHAR", "subject": "VARCHAR", "author": "VARCHAR", "url": "VARCHAR"}]'
    ) AS commits,
    event ->> 'triage' AS triage,
    event ->> 'triage_note' AS triage_note,
    event ->> 'triage_link' AS triage_link,
    position,
    (event -> 'owners')::VARCHAR[] AS owners
FROM (SELECT position, item AS event FROM memory.given WHERE kind = 'event')
