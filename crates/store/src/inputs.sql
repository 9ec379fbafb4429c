-- For each signal, a digest of all that a search of it reads. Measurements change only with their run's identity.
SELECT signal, sum(digest)::VARCHAR || ' ' || count(*)
FROM (
    SELECT signal, hash(
        run_id, format, source, label, commit_sha, commit_time, branch, started_at, job, r.url, tags, missing_files,
        state, role, machine, identity, parents, time, subject, author, c.url
    ) AS digest
    FROM internal.runs r LEFT JOIN internal.commits c ON id = commit_sha
    UNION ALL SELECT 'test', hash(slices) FROM internal.mirror_slices slices
    UNION ALL SELECT 'test', hash(record) FROM internal.records WHERE kind IN ('job_run', 'ci_job')
)
GROUP BY signal
