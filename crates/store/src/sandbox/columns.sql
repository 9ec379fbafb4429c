-- Every column that a query can select. The store's findings are hidden by the view that adds their triage.
SELECT CASE WHEN database_name = 'tables' THEN 'tables.' WHEN schema_name = 'main' THEN '' ELSE schema_name || '.' END || table_name AS name,
       column_name, data_type
FROM duckdb_columns()
WHERE NOT internal
  AND database_name != 'memory'
  AND (database_name, name) != ('store', 'findings')
  AND (schema_name = 'main' OR schema_name IN (SELECT dataset FROM store.internal.mirror_slices))
ORDER BY schema_name != 'main', database_name = 'tables', name, column_index
