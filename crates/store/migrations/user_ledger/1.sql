CREATE TABLE charges (
    job_id TEXT PRIMARY KEY,
    started_at INTEGER NOT NULL, -- microseconds since 1970, in UTC
    usd REAL NOT NULL
) STRICT;
