-- $1 is a corpus or NULL. $2 holds keys and $3 forms, both in lower case, and the forms without dots or hyphens.
SELECT corpus, concept_key, concept, mention_count, document_count, variants
FROM concepts
WHERE ($1::VARCHAR IS NULL OR corpus = $1) AND (
    list_contains(from_json($2, '["VARCHAR"]'), lower(concept_key))
    OR list_has_any(
        list_transform(variants, lambda form: replace(replace(lower(form), '-', ' '), '.', '')),
        from_json($3, '["VARCHAR"]')
    )
)
ORDER BY mention_count DESC, corpus, concept_key
