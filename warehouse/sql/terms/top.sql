-- `variants` is a wide column, so it is joined after the LIMIT.
CREATE OR REPLACE TEMP TABLE ranked_terms AS
SELECT
    key, concept, best.score, best.mention_count, document_count, identifier, variants, type,
    coalesce(status, 'unreviewed') AS status
FROM (FROM ({scores}) AS scores WHERE {conditions} ORDER BY score DESC, mention_count DESC, key {limit}) AS best
JOIN {concepts} AS grouped USING (key)
LEFT JOIN {outcomes} AS outcomes USING (key)
