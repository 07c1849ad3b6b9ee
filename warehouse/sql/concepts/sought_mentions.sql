-- The mentions of the template's CTE `sought`, without boilerplate and duplicates.
SELECT corpus, version, start_char, end_char
FROM {stored_mentions} AS mention
SEMI JOIN (SELECT corpus, unnest([key] || coalesce(aliases, [])) AS key FROM sought) AS stored_keys USING (corpus, key)
ANTI JOIN {boilerplate} AS boilerplate USING (corpus, passage)
ANTI JOIN {duplicates} AS duplicates USING (corpus, version)
