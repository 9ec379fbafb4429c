CREATE TEMP VIEW IF NOT EXISTS findings AS
SELECT f.*, coalesce(t.state, 'open') AS triage, t.note AS triage_note, t.link AS triage_link
FROM store.main.findings f LEFT JOIN memory.triage t USING (id)
