-- The mentions outside boilerplate in the documents of the template's CTE `anchors`, with the keys of their concepts.
-- The planner would not move the selective join below the others.
SELECT corpus, version, start_char, end_char, coalesce(concept_key, key) AS key
FROM (FROM {stored_mentions} AS mention SEMI JOIN anchors USING (corpus, version)) AS mention
ANTI JOIN {boilerplate} AS boilerplate USING (corpus, passage)
LEFT JOIN (
    SELECT corpus, unnest(aliases) AS key, grouped.key AS concept_key FROM {concepts} AS grouped WHERE aliases IS NOT NULL
) AS alias USING (corpus, key)
