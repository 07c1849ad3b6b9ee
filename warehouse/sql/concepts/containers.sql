-- For the C-value: every contiguous word sequence (`key`) inside a concept of up to 12 words that is mentioned more than
-- once, with the number of those concepts and of their mentions. A row of `signed_concepts` with `sign` -1 is subtracted.
WITH
-- A symbol has capitals in its key only where it stands alone, hence `lower`.
phrases AS (
    SELECT hash(key) AS phrase, sign, mention_count, string_split(lower(surface_key), ' ') AS words
    FROM signed_concepts
    WHERE mention_count > 1 AND contains(surface_key, ' ')
),
slices AS MATERIALIZED (
    SELECT size, first, last
    FROM range(2, 13) AS a(size), range(1, 13) AS b(first), range(1, 13) AS c(last)
    WHERE first <= last AND last <= size AND last - first + 1 < size
)
SELECT key, sum(sign)::BIGINT AS container_count, sum(sign * mention_count)::BIGINT AS container_mentions
FROM (
    SELECT DISTINCT
        phrase, sign, mention_count,
        CASE WHEN first = last THEN words[first] ELSE array_to_string(words[first:last], ' ') END AS key
    FROM phrases JOIN slices ON size = len(words)
)
GROUP BY key
