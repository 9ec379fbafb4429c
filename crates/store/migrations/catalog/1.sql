-- Times are microseconds since 1970, in UTC.
CREATE TABLE query_history (
    id INTEGER PRIMARY KEY,
    ran_at INTEGER NOT NULL,
    sql TEXT NOT NULL,
    rows INTEGER NOT NULL
) STRICT;
