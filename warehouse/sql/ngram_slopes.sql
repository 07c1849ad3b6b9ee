-- One row per n-gram and pattern, with slopes normalized by the size of their source:
-- per page for the corpus, and per occurrence counted for the reference.
WITH sloped AS NOT MATERIALIZED (
    SELECT
        counts.in_reference, counts.pattern, counts.ngram, counts.frequency,
        coalesce(curve1_slopes.slope, 0) AS slope1,
        coalesce(curve2_slopes.slope, 0) AS slope2
    FROM ngram_counts AS counts
    LEFT JOIN curve_slopes AS curve1_slopes
        ON (curve1_slopes.curve = counts.curve1 AND curve1_slopes.frequency = counts.frequency)
    LEFT JOIN curve_slopes AS curve2_slopes
        ON (curve2_slopes.curve = counts.curve2 AND curve2_slopes.frequency = counts.frequency)
),
reference_sizes AS (
    SELECT pattern = 'untagged' AS untagged, sum(frequency) AS size FROM ngram_counts WHERE in_reference GROUP BY ALL
),
reference AS (
    SELECT pattern, ngram, frequency, untagged, slope1 / size AS slope1, slope2 / size AS slope2
    FROM sloped JOIN reference_sizes ON untagged = (pattern = 'untagged')
    WHERE in_reference
),
with_tagged AS (
    SELECT
        pattern, ngram, corpus.frequency, corpus.slope1, corpus.slope2,
        tagged.frequency AS tagged_frequency, tagged.slope1 AS tagged_slope1, tagged.slope2 AS tagged_slope2
    FROM (FROM sloped WHERE NOT in_reference) AS corpus
    FULL JOIN (FROM reference WHERE NOT untagged) AS tagged USING (pattern, ngram)
)
-- The untagged row is the fallback for a pattern without a tagged row.
SELECT
    coalesce(patterned.pattern, fallback.pattern) AS pattern,
    ngram,
    coalesce(patterned.frequency, 0) AS frequency,
    coalesce(patterned.slope1 / $page_count, 0) AS slope1,
    coalesce(patterned.slope2 / $page_count, 0) AS slope2,
    coalesce(tagged_frequency, fallback.frequency, 0) AS reference_frequency,
    coalesce(tagged_slope1, fallback.slope1, 0) AS reference_slope1,
    coalesce(tagged_slope2, fallback.slope2, 0) AS reference_slope2
FROM with_tagged AS patterned
FULL JOIN (FROM reference WHERE untagged) AS fallback USING (ngram)
