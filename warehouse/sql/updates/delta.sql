-- The delta (see concepts/with_delta.sql) after `rows` have replaced all rows of `keys`.
CREATE OR REPLACE TEMP TABLE new_delta AS
WITH replaced_keys AS MATERIALIZED ({keys})
FROM {rows} AS new_rows SEMI JOIN replaced_keys USING (key)
UNION ALL BY NAME
SELECT DISTINCT key FROM replaced_keys ANTI JOIN {rows} AS new_rows USING (key)
UNION ALL BY NAME
FROM {delta} AS old_delta ANTI JOIN replaced_keys USING (key)
