-- A sample of the ids that a file in `undecided` shares with another file, and every row that has one of them.
WITH prefixed AS (
    SELECT *, split_part(doc_id, ':', 1) || ':' AS head
    FROM (
        SELECT true AS is_stored, source, doc_id, version FROM live
        UNION ALL
        SELECT false, source, doc_id, arg_max(version, coalesce(line, position)) FROM readable GROUP BY source, doc_id
    )
    WHERE NOT is_derived_id(doc_id)
),
id_rows AS MATERIALIZED (
    SELECT is_stored, source, coalesce(prefix, '') AS prefix, doc_id[length(coalesce(prefix, '')) + 1:] AS row_id, version
    FROM prefixed LEFT JOIN prefixes ON prefix = head
),
shared_ids AS (SELECT row_id FROM id_rows GROUP BY row_id HAVING min(source) <> max(source)),
-- The first ids reveal renumbered rows, and the random ones represent the whole file.
samples AS (
    SELECT min_by(row_id, lpad(row_id, 20, '0'), {sample_size} // 2) || min_by(row_id, hash(row_id), {sample_size}) AS row_ids
    FROM id_rows SEMI JOIN undecided USING (source) SEMI JOIN shared_ids USING (row_id)
    WHERE NOT is_stored
    GROUP BY source
)
SELECT is_stored, source, prefix, row_id, version
FROM id_rows SEMI JOIN (SELECT unnest(row_ids) AS row_id FROM samples) USING (row_id)
