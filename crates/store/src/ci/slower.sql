-- The times of the tests that may have got slower, in one job or in all. A part is twice the job's number, plus 1 if recent.
WITH timed AS NOT MATERIALIZED (
    SELECT test_key, position, part, duration_s FROM all_cases JOIN chosen USING (run_key)
    WHERE has_passed AND duration_s > 0
), sides AS (
    SELECT test_key, part, count(*) AS runs, avg(ln(duration_s)) AS level, var_samp(ln(duration_s)) AS scatter
    FROM timed GROUP BY ALL
), rises AS (
    SELECT test_key, new.level - old.level AS rise, exp(new.level) - exp(old.level) AS seconds,
           sqrt(old.scatter / old.runs + old.scatter / new.runs) AS error
    FROM sides old JOIN sides new USING (test_key)
    WHERE old.part % 2 = 0 AND new.part = old.part + 1
), suspects AS (
    SELECT test_key FROM rises GROUP BY test_key
    HAVING max(seconds) > $seconds / 2
       AND (bool_or(rise > ln($ratio) / 2 AND rise > 3 * error) OR avg(rise) > ln($ratio) / 2)
)
SELECT test_key, position, duration_s FROM timed SEMI JOIN suspects USING (test_key)
