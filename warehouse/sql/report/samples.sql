-- $1 documents, each truncated to $2 characters.
WITH sample AS (
    SELECT version, doc_id, title, left(text, $2) AS text, characters > $2 AS is_cut
    FROM {documents}
    WHERE redirect IS NULL AND characters > 0
    ORDER BY hash(doc_id)
    LIMIT $1
),
sample_mentions AS (
    SELECT version, list((start_char, end_char, concept)) AS mentions
    FROM {mentions} AS mention
    SEMI JOIN sample USING (version)
    JOIN {concepts} AS grouped USING (key)
    WHERE end_char <= $2
    GROUP BY version
)
SELECT doc_id, title, text, is_cut, mentions
FROM sample
LEFT JOIN sample_mentions USING (version)
ORDER BY doc_id
