-- The pairs of a new and an absent file that share at least half of the smaller one's documents with derived ids.
WITH derived AS (
    SELECT true AS is_new, source, version FROM readable SEMI JOIN new_files USING (source) WHERE is_derived_id(doc_id)
    UNION ALL
    SELECT false, source, version FROM live SEMI JOIN absent_files USING (source) WHERE is_derived_id(doc_id)
),
texts AS (
    SELECT is_new, source, hash(title, text) AS text_hash, count(DISTINCT version) AS copy_count
    FROM derived JOIN contents USING (version)
    GROUP BY ALL
),
sizes AS (SELECT is_new, source, sum(copy_count) AS row_count FROM texts GROUP BY ALL),
-- A text that occurs in many files identifies none of them, and would make the join quadratic.
absent_texts AS (FROM texts WHERE NOT is_new QUALIFY count(*) OVER (PARTITION BY text_hash) <= 50),
pairs AS (
    SELECT
        new.source, absent.source AS previous_source, count(*) AS shared_texts,
        sum(least(new.copy_count, absent.copy_count)) AS shared_rows
    FROM texts AS new JOIN absent_texts AS absent USING (text_hash)
    WHERE new.is_new
    GROUP BY ALL
)
SELECT
    pairs.source, previous_source, shared_texts, shared_rows,
    least(new.row_count, absent.row_count) AS smaller_size, greatest(new.row_count, absent.row_count)
FROM pairs
JOIN sizes AS new ON new.is_new AND new.source = pairs.source
JOIN sizes AS absent ON NOT absent.is_new AND absent.source = previous_source
WHERE 2 * shared_rows >= smaller_size
ORDER BY shared_rows DESC, pairs.source, previous_source
