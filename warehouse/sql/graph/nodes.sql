-- The `max_nodes` concepts that the documents are most about, without generic hubs.
WITH totals AS MATERIALIZED (SELECT count(*) AS total FROM {counted_documents} AS document),
frequent AS MATERIALIZED (
    SELECT key, concept, type, entity, identifier, mention_count, document_count, document_count / total AS share, total
    FROM {counted_concepts} AS grouped, totals
    WHERE document_count >= if(total < 20, 1, 2)
        AND key NOT IN (SELECT key FROM {outcomes} AS outcome WHERE status = 'rejected')
    ORDER BY document_count DESC, mention_count DESC, key
    LIMIT 20 * max_nodes + 20000
),
-- A hub is in most documents, or is a single common noun that is frequent in general English.
specific AS MATERIALIZED (
    FROM frequent
    WHERE (share <= 0.5 OR total < 20) AND NOT (
        coalesce(type, 'term') = 'term' AND identifier IS NULL AND NOT contains(key, ' ')
        AND key IN (SELECT key FROM {general_english} WHERE frequency >= 1000)
    )
),
-- The square root favours many mentions over a few prominent ones.
topics AS (
    SELECT key, sum(sqrt(salience)) AS salience
    FROM {counted_mentions} AS mention
    SEMI JOIN specific USING (key)
    WHERE salience > 0
    GROUP BY key
)
SELECT
    key, concept, type, entity, mention_count, document_count,
    round((coalesce(salience, 0) + 0.02 * document_count) * ln((total + 1) / document_count), 3) AS score
FROM specific
LEFT JOIN topics USING (key)
ORDER BY score DESC, key
LIMIT max_nodes
