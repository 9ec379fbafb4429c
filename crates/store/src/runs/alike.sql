-- The runs that have one of the digests in $1, of a file or of its measurements; those without a file;
-- and the rows of the histories whose formats are in $2.
WITH wanted AS (SELECT unnest($1::JSON::VARCHAR[]) AS digest)
FROM internal.runs
WHERE run_key IN (SELECT run_key FROM internal.run_files SEMI JOIN wanted USING (digest))
    OR run_key IN (
        SELECT run_key
        FROM (SELECT run_key, unnest(identity ->> '$.content[*]') AS digest FROM internal.runs)
        SEMI JOIN wanted USING (digest)
    )
    OR run_key NOT IN (SELECT run_key FROM internal.run_files)
    OR list_contains($2::JSON::VARCHAR[], format)
ORDER BY run_key
