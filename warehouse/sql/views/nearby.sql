-- The concepts mentioned within `distance` characters of a term, but not overlapping it.
-- Boilerplate and duplicates do not count.
WITH grouped AS NOT MATERIALIZED (FROM {concepts}),
sought AS MATERIALIZED (FROM {sought}),
anchors AS MATERIALIZED (FROM {sought_mentions}),
-- Only the nearest anchor on each side is compared, so the cost is linear in the document length.
near AS (
    SELECT span.corpus, span.key, count(*) AS nearby_mentions
    FROM {neighbouring_mentions} AS span
    ASOF LEFT JOIN anchors AS behind
        ON behind.corpus = span.corpus AND behind.version = span.version AND span.start_char >= behind.end_char
    ASOF LEFT JOIN anchors AS ahead
        ON ahead.corpus = span.corpus AND ahead.version = span.version AND span.end_char <= ahead.start_char
    WHERE least(span.start_char - behind.end_char, ahead.start_char - span.end_char) <= distance
    GROUP BY span.corpus, span.key
)
SELECT
    corpus, concept, nearby_mentions,
    round(2 * nearby_mentions / (mention_count - coalesce(repeated_mentions, 0) + term_mentions), 4) AS dice
FROM near
JOIN grouped USING (corpus, key)
LEFT JOIN {discounts} AS discounts USING (corpus, key)
JOIN (SELECT corpus, count(*) AS term_mentions FROM anchors GROUP BY corpus) AS totals USING (corpus)
ANTI JOIN sought USING (corpus, key)
