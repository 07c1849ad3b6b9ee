SELECT version, passage, mention_count, total_mentions, count(*) OVER (PARTITION BY passage) AS frequency
FROM {passages} AS shared
JOIN (SELECT version, mention_count AS total_mentions FROM {passages} WHERE passage IS NULL) AS totals USING (version)
WHERE passage IS NOT NULL
