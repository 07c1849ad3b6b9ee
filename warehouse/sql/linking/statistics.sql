SELECT
    (SELECT count(*) FROM entities) AS entities,
    (SELECT count(*) FROM ranked_entities) AS entities_before_limit,
    (SELECT count(*) FROM tail) AS tail_names,
    (SELECT count(DISTINCT key) FROM candidates) AS names,
    (SELECT count(*) FROM candidates) AS candidates,
    (SELECT coalesce(sum(count), 0) FROM links) AS links,
    (SELECT coalesce(sum(count), 0) FROM (SELECT count FROM candidates UNION ALL SELECT count FROM tail)) AS covered_links
