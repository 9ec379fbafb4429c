CREATE TEMP VIEW IF NOT EXISTS findings AS
SELECT f.*, coalesce(item ->> 'triage', 'open') AS triage, item ->> 'triage_note' AS triage_note,
       item ->> 'triage_link' AS triage_link, coalesce((item -> 'owners')::VARCHAR[], []) AS owners,
       coalesce((item ->> 'is_quarantined')::BOOLEAN, false) AS is_quarantined
FROM store.main.findings f LEFT JOIN (SELECT item FROM memory.given WHERE kind = 'finding') ON f.id = (item ->> 'id')
