SELECT format('{{:.1f}}', tenth / 10) AS label, coalesce(mentions, 0) AS count
FROM range(10) AS bands (tenth)
LEFT JOIN (
    SELECT least(floor(score * 10), 9)::BIGINT AS tenth, count(*) AS mentions FROM {mentions} GROUP BY ALL
) AS counted USING (tenth)
ORDER BY tenth
