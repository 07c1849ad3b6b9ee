-- With one inner join, a filter on a concept reaches the scan of the mentions. An alias is never a concept's key.
SELECT
    mention.corpus, doc_id, start_char, end_char, surface, concept, score, model, concept_key,
    mention.type, mention.entity, entity_score
FROM {stored_mentions} AS mention
JOIN (
    SELECT corpus, key, key AS concept_key, concept, model FROM {concepts} AS grouped
    UNION ALL
    SELECT corpus, unnest(aliases), key, concept, model FROM {concepts} AS grouped WHERE aliases IS NOT NULL
) AS grouped USING (corpus, key)
