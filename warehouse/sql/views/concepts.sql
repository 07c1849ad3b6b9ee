SELECT
    corpus, concept, mention_count, document_count, variants, article, article_share, identifier,
    key AS concept_key, type, entity, coalesce(status, 'unreviewed') AS status
FROM {concepts} AS grouped
LEFT JOIN (SELECT key AS anchor_key, article, article_share FROM {articles}) AS linked
    ON anchor_key = coalesce(surface_key, key)
LEFT JOIN {outcomes} AS outcomes USING (corpus, key)
