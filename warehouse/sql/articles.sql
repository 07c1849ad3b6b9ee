-- For each key, the most frequent link target of its anchors.
SELECT key, arg_min(target, (-links, target)) AS article, round(max(links) / sum(links), 3)::DOUBLE AS article_share
FROM {counts}
GROUP BY key
