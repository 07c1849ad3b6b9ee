-- Adds the closest variant matches of those `keyed_terms` that are not the name of a concept.
INSERT INTO term_matches
WITH pending AS MATERIALIZED (FROM keyed_terms ANTI JOIN term_matches USING (position)),
candidates AS MATERIALIZED (
    SELECT key, concept, entity, variants, coalesce(surface_key, key) AS words_key
    FROM {concepts}
    -- Most concepts have one variant, which is `concept`.
    WHERE len(variants) > 1
        OR lower(concept) IN (SELECT lower(term) FROM pending)
        OR coalesce(surface_key, key) IN (SELECT term_key FROM pending)
),
matches AS (
    SELECT position, key, concept, concept_key, entity, if(variant = term, 2, 4) AS closeness
    FROM pending
    JOIN (SELECT key, concept, entity, unnest(variants) AS variant FROM candidates) AS forms ON lower(variant) = lower(term)
    UNION ALL
    SELECT position, key, concept, concept_key, entity, 3 FROM pending JOIN candidates ON words_key = term_key
)
SELECT DISTINCT position, key, concept, closeness
FROM matches
-- A decision on one homonym must not pass to another, which is linked to a different entity.
WHERE concept_key IS NULL OR entity IS NULL
QUALIFY closeness = min(closeness) OVER (PARTITION BY position)
