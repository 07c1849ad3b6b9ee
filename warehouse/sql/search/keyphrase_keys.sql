-- The stored keys that the corpus affects. `weight` is 0 if the concept was rejected in a review, and less than 1 if it
-- is common. `merge_index` numbers the concepts that have several keys.
-- The 20 extra documents keep a small corpus from penalizing a concept that two documents share.
WITH totals AS (SELECT count(*) + 20 AS padded_count FROM {counted_documents} AS document),
min_document_count AS (SELECT padded_count // 500 + 2 FROM totals),
weights AS (
    SELECT key AS concept_key, min(weight) AS weight
    FROM (
        SELECT key, pow(0.8 + 100 * (document_count - 1) / padded_count, -0.25) AS weight
        FROM {frequent_concepts} AS grouped, totals
        WHERE document_count - 1 > padded_count / 500
        UNION ALL
        SELECT key, 0 FROM {outcomes} AS outcome WHERE status = 'rejected'
    )
    GROUP BY key
),
merged_keys AS (
    SELECT concept_key, merge_index, unnest(list_append(aliases, concept_key)) AS key
    FROM (
        SELECT key AS concept_key, aliases, row_number() OVER (ORDER BY key)::INTEGER AS merge_index
        FROM {concepts} AS grouped
        WHERE aliases IS NOT NULL
    )
)
SELECT {key_hash} AS key_hash, concept_key, weight, merge_index
FROM (
    SELECT coalesce(key, concept_key) AS key, concept_key, weight, merge_index
    FROM weights
    FULL JOIN merged_keys USING (concept_key)
)
