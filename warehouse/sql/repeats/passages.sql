-- The state of the incremental update: one row for each document and passage that it shares with another document,
-- and one row with a NULL passage for each document, which holds its number of mentions.
WITH candidates AS MATERIALIZED ({candidates}),
kept AS (FROM {previous_passages} AS previous SEMI JOIN current_documents USING (version))
FROM (
    FROM kept ANTI JOIN candidates USING (passage) WHERE passage IS NOT NULL
    UNION ALL
    SELECT version, passage, count(*) FROM {mentions} AS mention SEMI JOIN candidates USING (passage) GROUP BY ALL
)
QUALIFY count(*) OVER (PARTITION BY passage) > 1
UNION ALL
FROM kept WHERE passage IS NULL
UNION ALL
SELECT version, NULL, coalesce(mention_count, 0)
FROM added_documents
LEFT JOIN (SELECT version, count(*) AS mention_count FROM {added_mentions} GROUP BY version) AS counts USING (version)
