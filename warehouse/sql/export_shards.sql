-- Shards of about $characters, each from one document part and in id order, with the paths of their tagged parts.
WITH assigned AS (
    SELECT
        version,
        doc_id,
        characters,
        document.filename AS part,
        tagged.part AS tagged_part,
        (sum(characters) OVER (PARTITION BY document.filename ORDER BY doc_id) - characters) // $characters AS shard
    FROM {documents} AS document
    LEFT JOIN (SELECT version, min(filename) AS part FROM {tagged} GROUP BY version) AS tagged USING (version)
)
SELECT
    part,
    list(version ORDER BY doc_id),
    sum(characters),
    coalesce(sum(characters) FILTER (tagged_part IS NULL), 0),
    list_distinct(list(tagged_part))
FROM assigned
GROUP BY part, shard
ORDER BY shard
