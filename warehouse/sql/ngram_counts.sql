-- Each n-gram's total in the corpus and in the reference, and the two curves that it lies on:
-- that of the n-grams which differ from it in the last word only, and in the first word only.
-- A curve is identified by a 64-bit hash, which keeps the rows of window functions small.
CREATE OR REPLACE TEMP TABLE ngram_counts AS
WITH totals AS (
    SELECT false AS in_reference, pattern, ngram, sum(frequency)::BIGINT AS frequency
    FROM shard_counts
    GROUP BY pattern, ngram
    UNION ALL
    SELECT true, pattern, ngram, sum(frequency)::BIGINT
    FROM reference_counts
    GROUP BY pattern, ngram
)
SELECT
    *,
    hash(concat(in_reference, pattern, ' ', regexp_replace(ngram, '[^ ]*$', ''))) AS curve1,
    hash(concat(in_reference, pattern, '  ', regexp_replace(ngram, '^[^ ]*', ''))) AS curve2
FROM totals
