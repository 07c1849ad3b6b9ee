-- Each file of `overwritten_rows`, paired with the other files that hold at least 80% of those rows under any prefix.
WITH overwritten AS (
    SELECT DISTINCT source, stored_source, hash(regexp_extract(doc_id, '[^:]*$'), text) AS row_hash
    FROM overwritten_rows JOIN contents USING (version)
),
input_rows AS (
    SELECT DISTINCT source AS successor, hash(regexp_extract(doc_id, '[^:]*$'), text) AS row_hash
    FROM readable SEMI JOIN id_tables USING (source) JOIN contents USING (version)
),
holders AS (
    SELECT source, successor, row_hash FROM overwritten JOIN input_rows USING (row_hash)
    UNION
    SELECT source, stored_source, row_hash FROM overwritten
),
sizes AS (SELECT source, count(*) AS row_count FROM overwritten GROUP BY source)
SELECT source, successor
FROM holders JOIN sizes USING (source)
WHERE source <> successor
GROUP BY source, successor, row_count
HAVING count(*) >= 0.8 * row_count
