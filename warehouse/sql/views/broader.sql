-- The concepts whose words are contained in `term`. A symbol that stands alone keeps its capitals in its key.
SELECT corpus, concept, mention_count, bool_or(ends_with(whole, ' ' || part)) AS is_head
FROM (SELECT *, lower(coalesce(surface_key, key)) AS part FROM {concepts}) AS grouped
JOIN (SELECT corpus AS sought_corpus, lower(surface_key) AS whole FROM {sought}) AS sought
    ON corpus = sought_corpus AND contains(' ' || whole || ' ', ' ' || part || ' ') AND length(part) < length(whole)
GROUP BY corpus, key, concept, mention_count
