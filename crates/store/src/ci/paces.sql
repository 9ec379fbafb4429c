-- A test of under 10 ms is timed too coarsely to tell of the pace. A part is a job's number.
WITH timed AS NOT MATERIALIZED (
    SELECT test_key, position, part, ln(duration_s) AS level FROM all_cases JOIN chosen USING (run_key)
    WHERE has_passed AND duration_s > 0
), usual AS (
    SELECT test_key, part, avg(level) AS usual_level FROM timed GROUP BY ALL HAVING usual_level > ln(0.01)
), totals AS (
    SELECT part, sum(exp(usual_level)) AS total FROM usual GROUP BY part
)
SELECT position, any_value(total) * exp(median(level - usual_level))
FROM timed JOIN usual USING (test_key, part) JOIN totals USING (part)
GROUP BY position HAVING count(*) >= ?
ORDER BY position
