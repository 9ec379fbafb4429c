-- title: How often ClickHouse's master marks queries as changed
-- A query is named as in `hits #3::new`.
-- engine: clickhouse
-- param: queries string[] | Queries
-- param: arch choice(amd, arm) = arm | Architecture
-- param: days int = 30 | Days back
-- next: clickhouse/reviewed-rows
SELECT test_name, count() AS runs,
  countIf(test_status = 'slower') AS slower,
  countIf(test_status = 'faster') AS faster,
  countIf(test_status = 'unstable') AS unstable
FROM default.checks
WHERE pull_request_number = 0
  AND check_start_time >= now() - toIntervalDay(@days)
  AND check_name LIKE concat('%Performance%', @arch, '%')
  AND has(@queries, test_name)
GROUP BY test_name
ORDER BY test_name
