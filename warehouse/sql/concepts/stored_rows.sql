-- The rows of a concepts part. Reads `grouped` and `containers`.
SELECT
    grouped.key, concept, mention_count, document_count, variants, identifier, best_score,
    coalesce(container_count, 0) AS container_count, coalesce(container_mentions, 0) AS container_mentions, type, entity,
    surface_key, aliases, redundant_firsts, (md5_number_lower(lower(surface_key)) >> 33)::INTEGER AS surface_hash
FROM grouped
LEFT JOIN containers ON containers.key = lower(surface_key)
