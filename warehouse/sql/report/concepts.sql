-- The concepts of the page: the $term_count best by termhood, and the $name_count most widespread of each type of name.
CREATE OR REPLACE TEMP TABLE report_concepts AS
WITH rejected AS (SELECT key FROM {outcomes} WHERE status = 'rejected'),
eligible AS NOT MATERIALIZED (
    SELECT key, type, document_count, mention_count FROM {concepts} AS grouped ANTI JOIN rejected USING (key)
),
best_terms AS (
    SELECT key, row_number() OVER (ORDER BY score DESC, mention_count DESC, key) AS term_rank
    FROM (
        FROM ({scores}) AS scores ANTI JOIN rejected USING (key)
        ORDER BY score DESC, mention_count DESC, key
        LIMIT $term_count
    )
),
-- The limit bounds the page for a model with many types.
top_names AS (
    SELECT unnest(keys) AS key
    FROM (
        SELECT arg_min(key, (-document_count, -mention_count, key), $name_count) AS keys
        FROM eligible
        WHERE type <> 'term'
        GROUP BY type
        ORDER BY sum(mention_count) DESC, type
        LIMIT 8
    )
)
SELECT
    (row_number() OVER (ORDER BY term_rank, document_count DESC, mention_count DESC, key) - 1)::INTEGER AS concept_index,
    key, concept, type, entity, identifier, variants[:40] AS variants, mention_count, document_count, term_rank, status
FROM (SELECT key FROM best_terms UNION SELECT key FROM top_names) AS selected
JOIN {concepts} AS grouped USING (key)
LEFT JOIN best_terms USING (key)
LEFT JOIN {outcomes} AS outcomes USING (key)
