SELECT
    (SELECT count(*) FROM {documents} WHERE redirect IS NULL) AS documents,
    coalesce(sum(mention_count), 0) AS mentions,
    count(*) AS concepts,
    (SELECT count(*) FROM rejects WHERE corpus = $1) AS rejects
FROM {concepts}
