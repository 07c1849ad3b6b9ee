-- The value of the metadata column `date_column` of each document, as text.
SELECT version, nullif(trim(metadata ->> ('/' || replace(replace(date_column, '~', '~0'), '/', '~1'))), '') AS written
FROM {documents}
WHERE redirect IS NULL
