-- The concepts whose words contain `term`. A symbol that stands alone keeps its capitals in its key.
SELECT corpus, concept, mention_count, bool_or(ends_with(lower(key), ' ' || lower(part))) AS is_head
FROM {concepts} AS whole
JOIN (SELECT corpus AS sought_corpus, key AS part FROM {concepts} WHERE list_contains(variants, term)) AS sought
    ON corpus = sought_corpus
    AND contains(' ' || lower(key) || ' ', ' ' || lower(part) || ' ') AND length(part) < length(key)
GROUP BY corpus, key, concept, mention_count
