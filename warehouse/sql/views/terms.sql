SELECT
    {corpus} AS corpus, concept, round(score, 3) AS score, scores.mention_count, document_count, identifier, variants,
    type, coalesce(status, 'unreviewed') AS status, key AS concept_key
FROM ({scores}) AS scores
JOIN {term_concepts} AS grouped USING (key)
LEFT JOIN {outcomes} AS outcomes USING (key)
