-- `doc_ids` holds the ten documents that are most about the concept.
WITH node AS MATERIALIZED (FROM {selected_nodes} AS selected),
supported AS (
    SELECT key, min_by(doc_id, (-salience, doc_id), 10) AS doc_ids
    FROM (
        SELECT key, version, coalesce(sum(salience), 0) AS salience
        FROM {counted_mentions} AS mention
        SEMI JOIN node USING (key)
        GROUP BY key, version
    ) AS occurrences
    JOIN (SELECT version, doc_id FROM {documents} AS document) AS document USING (version)
    GROUP BY key
)
SELECT
    {corpus} AS corpus, key AS concept_key, concept, type, entity, score, mention_count,
    document_count, doc_ids
FROM node
JOIN supported USING (key)
