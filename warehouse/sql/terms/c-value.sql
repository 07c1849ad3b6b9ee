-- Frantzi, Ananiadou and Mima's C-value, with one added to the length so that single words do not score zero.
-- Its frequency includes the occurrences inside longer terms, which a flat annotation does not mark.
SELECT
    key,
    mention_count,
    log2(2 + strlen(words_key) - strlen(replace(words_key, ' ', ''))) * (
        mention_count
        + CASE WHEN {nested} THEN 0 ELSE container_mentions END
        - container_mentions / greatest(container_count, 1)
    ) AS score
FROM (SELECT *, coalesce(surface_key, key) AS words_key FROM {concepts})
