-- title: Functions with the most self cost
-- engine: local
-- param: label string = "" | Label, or empty for all runs
-- param: top int = 50 | Rows to show
-- next: profiles/function-history
SELECT function, sample_type, unit, sum(self_value) AS self_cost,
  round(100 * self_cost / sum(self_cost) OVER (PARTITION BY sample_type, unit), 2) AS self_percent
FROM profile_functions JOIN runs USING (run_id)
WHERE is_default AND (@label = '' OR label = @label)
GROUP BY function, sample_type, unit
HAVING self_cost > 0
ORDER BY self_percent DESC, function
LIMIT @top
