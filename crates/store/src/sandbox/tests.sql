CREATE TEMP VIEW IF NOT EXISTS test_failures AS
SELECT run_id, suite, test, message, details, $signature AS signature,
       classname, outcome, file, source_file, line, properties
FROM store.internal.failures;

CREATE TEMP VIEW IF NOT EXISTS test_owners AS
SELECT unnest(from_json(item, '{
        "suite": "VARCHAR", "classname": "VARCHAR", "test": "VARCHAR", "owners": "VARCHAR[]", "named_by": "VARCHAR"
    }'))
FROM memory.given WHERE kind = 'owners';

CREATE TEMP VIEW IF NOT EXISTS quarantine AS
SELECT unnest(from_json(item, '{
        "suite": "VARCHAR", "classname": "VARCHAR", "test": "VARCHAR", "reason": "VARCHAR", "link": "VARCHAR",
        "added": "DATE", "until": "DATE", "state": "VARCHAR", "steady_runs": "INTEGER"
    }'))
FROM memory.given WHERE kind = 'quarantine'
