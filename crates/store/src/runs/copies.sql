-- The parameter lists each run's id, commit and digest.
WITH wanted AS (
    SELECT own[1] AS id, own[2] AS commit, own[3] AS digest FROM (SELECT unnest(?::JSON::VARCHAR[][]) AS own)
)
SELECT DISTINCT run_id
FROM internal.runs JOIN internal.run_files USING (run_key) JOIN wanted USING (digest)
WHERE id NOT IN (SELECT run_id FROM internal.runs) AND (commit_sha IS NULL OR commit_sha = commit)
ORDER BY run_id
