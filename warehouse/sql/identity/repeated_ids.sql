-- For each file in which an id repeats: its row count, how many different rows would be rejected as repeats, and
-- whether a derived id repeats.
WITH repeated AS (
    SELECT source, doc_id, count(DISTINCT version) - 1 AS lost_rows
    FROM readable SEMI JOIN repeated_ids USING (doc_id)
    GROUP BY source, doc_id HAVING count(*) > 1
)
SELECT
    source,
    (SELECT count(*) FROM readable WHERE readable.source = repeated.source),
    coalesce(sum(lost_rows) FILTER (NOT is_derived_id(doc_id)), 0),
    bool_or(is_derived_id(doc_id))
FROM repeated
GROUP BY source ORDER BY source
