-- Link probability counts pages, because a page links a phrase only once. A title counts as one link.
SELECT phrase, (greatest(linking_pages, 1) / greatest(pages, 1))::FLOAT AS confidence
FROM {phrases}
LEFT JOIN (
    SELECT number, sum(pages) AS pages, sum(linking_pages) AS linking_pages FROM {counts} GROUP BY number
) USING (number)
ORDER BY phrase
