-- The table files of the input that no longer hold any of their stored rows without ids, as after log rotation.
SELECT source
FROM live SEMI JOIN table_files USING (source)
GROUP BY source
HAVING bool_and(is_derived_id(doc_id)) AND NOT bool_or(version IN (SELECT version FROM readable))
