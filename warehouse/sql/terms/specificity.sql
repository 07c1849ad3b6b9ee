-- The log-likelihood ratio G² of a concept's counts in the corpus and the reference, negative if rarer in the corpus.
-- `corpus_fraction` is the corpus's character count divided by that of the corpus and the reference together.
SELECT
    key,
    mention_count,
    2 * sign(mention_count - expected) * (
        mention_count * ln(mention_count / expected)
        + CASE WHEN other > 0 THEN other * ln(other / (mention_count + other - expected)) ELSE 0 END
    ) AS score
FROM (
    SELECT key, mention_count, coalesce(frequency, 0) AS other, (mention_count + other) * {corpus_fraction:.17e} AS expected
    FROM {concepts} AS concept
    LEFT JOIN (SELECT key AS reference_key, frequency FROM {reference}) AS reference
        ON reference_key = coalesce(surface_key, key)
)
