-- One row for each corpus of a JSON array of names, in its order.
SELECT
    corpus, coalesce(documents, 0) AS documents, coalesce(rejects, 0) AS rejects, coalesce(mentions, 0) AS mentions,
    coalesce(concepts, 0) AS concepts, model, nested
FROM (
    SELECT unnest(names) AS corpus, unnest(range(len(names))) AS position
    FROM (SELECT from_json({corpora}, '["VARCHAR"]') AS names)
)
LEFT JOIN (SELECT corpus, count(*) AS documents FROM documents GROUP BY corpus) USING (corpus)
LEFT JOIN (SELECT corpus, count(*) AS rejects FROM rejects GROUP BY corpus) USING (corpus)
LEFT JOIN (
    SELECT corpus, sum(mention_count)::BIGINT AS mentions, count(*) AS concepts FROM concepts GROUP BY corpus
) USING (corpus)
LEFT JOIN (SELECT corpus, model, nested FROM annotations WHERE is_current) USING (corpus)
ORDER BY position
