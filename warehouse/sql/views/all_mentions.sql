-- LEFT JOIN, because an earlier annotation's concepts may lack the keys of documents restored since.
SELECT
    corpus, doc_id, start_char, end_char, surface, coalesce(concept, surface) AS concept, score,
    model, key AS concept_key, nested, annotation, is_current,
    mention.type, mention.entity, entity_score
FROM {all_mentions} AS mention
LEFT JOIN {all_concepts} AS grouped USING (corpus, annotation, key)
