-- A part is -1 for the runs before, and 1 for those after. A test that few runs of a side have counts as absent there.
WITH spent AS (
    SELECT test_key, part, position, sum(duration_s) AS seconds FROM all_cases JOIN chosen USING (run_key)
    WHERE duration_s IS NOT NULL GROUP BY ALL
), sides AS (
    SELECT test_key, part, median(seconds) AS seconds, count(*) AS runs FROM spent GROUP BY test_key, part
    QUALIFY 4 * runs >= max(runs) OVER (PARTITION BY part)
)
SELECT test_key, sum(part * seconds) FROM sides GROUP BY test_key
