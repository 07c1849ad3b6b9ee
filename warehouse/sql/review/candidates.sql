-- The concepts of `reviewed`, and the $count best others.
SELECT key, status, coalesce(surface_key, key) AS words_key, best.* EXCLUDE (key, status)
FROM (
    FROM ({features}) AS features
    FULL JOIN reviewed USING (key)
    ORDER BY status IS NULL, log_odds DESC, key
    LIMIT $count + (SELECT count(*) FROM reviewed)
) AS best
LEFT JOIN {candidates} AS candidates USING (key)
ORDER BY status IS NULL, log_odds DESC, key
