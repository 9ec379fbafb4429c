-- title: The branches, jobs and owners that tests have
-- Of each, those with the most runs or tests. The row without a parameter counts all runs.
-- engine: local
-- next: tests/summary
WITH of_tests AS (FROM runs WHERE signal = 'test')
SELECT parameter, value, count(*) AS count
FROM (
  SELECT 'branch' AS parameter, branch AS value FROM of_tests
  UNION ALL SELECT 'job', job FROM of_tests
  UNION ALL SELECT 'job', coalesce(workflow, job) FROM ci_jobs
  UNION ALL SELECT 'owner', unnest(owners) FROM test_owners
  UNION ALL SELECT NULL, 'runs' FROM of_tests
)
WHERE value IS NOT NULL
GROUP BY parameter, value
QUALIFY row_number() OVER (PARTITION BY parameter ORDER BY count(*) DESC, value) <= 150
ORDER BY parameter, value
