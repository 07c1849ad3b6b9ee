-- The number of links from each anchor key to each target: earlier counts, plus the signed ones of `link_counts`.
SELECT key, target, sum(links)::BIGINT AS links
FROM (
    SELECT key, target, links FROM {old_counts}
    UNION ALL
    SELECT key, target, links FROM link_counts JOIN anchor_keys USING (surface)
) AS counts
GROUP BY key, target
HAVING sum(counts.links) > 0
