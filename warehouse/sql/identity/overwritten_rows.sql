-- The stored rows that their own file now supplies with other content, for files where at least a tenth of them differ.
-- `stored_source` differs from `source` if another file has supplied the stored row since.
CREATE OR REPLACE TEMP TABLE overwritten_rows AS
WITH supplied AS (
    SELECT doc_id, version, source AS stored_source, unnest(list_distinct([source, first_source])) AS source
    FROM live
    WHERE NOT is_derived_id(doc_id)
)
SELECT source, stored_source, doc_id, supplied.version
FROM supplied JOIN (FROM readable SEMI JOIN id_tables USING (source)) AS input USING (source, doc_id)
QUALIFY supplied.version <> input.version
    AND avg((supplied.version <> input.version)::INT) OVER (PARTITION BY source) >= 0.1
