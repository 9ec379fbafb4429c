-- Times are microseconds since 1970, in UTC.
CREATE TABLE query_history (
    id INTEGER PRIMARY KEY,
    ran_at INTEGER NOT NULL,
    name TEXT,
    sql TEXT NOT NULL,
    source TEXT,
    parameters TEXT NOT NULL, -- JSON pairs, as they were given
    rows INTEGER NOT NULL,
    usd REAL NOT NULL
) STRICT;

CREATE TABLE charges (
    job_id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    source TEXT NOT NULL,
    query TEXT NOT NULL,
    location TEXT,
    started_at INTEGER NOT NULL,
    estimated_bytes INTEGER,
    max_bytes INTEGER NOT NULL,
    billed_bytes INTEGER,
    usd REAL NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE UNIQUE INDEX one_open_charge ON charges (key) WHERE is_open;

CREATE TABLE cached (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    file TEXT NOT NULL, -- in results/, without .parquet
    source TEXT NOT NULL,
    sql TEXT NOT NULL,
    parameters TEXT NOT NULL, -- JSON pairs, as they were bound
    rows INTEGER NOT NULL,
    size INTEGER NOT NULL,
    billed_bytes INTEGER NOT NULL,
    usd REAL NOT NULL,
    ran_at INTEGER NOT NULL
) STRICT;

CREATE TABLE savings (at INTEGER NOT NULL, bytes INTEGER NOT NULL, usd REAL NOT NULL) STRICT;

CREATE TABLE source_states (
    source TEXT PRIMARY KEY,
    tested_at INTEGER,
    problem TEXT,
    fetched_at INTEGER
) STRICT;
