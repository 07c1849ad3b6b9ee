-- The concepts that a macro's `term` names: those that have it as a variant or key, or else those that do in any case.
WITH exact AS MATERIALIZED (FROM {concepts} AS grouped WHERE list_contains(variants, term) OR key = term)
SELECT corpus, key, coalesce(surface_key, key) AS surface_key, mention_count, aliases
FROM (
    FROM exact
    UNION ALL
    -- This costly scan ends early if the join has no corpus. `translate` would be slower than `replace`.
    FROM {concepts} AS grouped
    SEMI JOIN (SELECT corpus FROM {corpora} AS corpora EXCEPT SELECT corpus FROM exact) AS inexact USING (corpus)
    WHERE list_contains(
        list_transform(variants || [key], lambda form: replace(replace(lower(form), '-', ' '), '.', '')),
        translate(lower(term), '-.', ' ')
    )
)
