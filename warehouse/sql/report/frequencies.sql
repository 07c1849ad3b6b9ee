SELECT label, count(band) AS count
FROM (VALUES (1, '1'), (2, '2–4'), (3, '5–9'), (4, '10–99'), (5, '100–999'), (6, '1,000+')) AS bands (band_number, label)
LEFT JOIN (
    SELECT len(list_filter([1, 2, 5, 10, 100, 1000], lambda minimum: minimum <= mention_count)) AS band FROM {concepts}
) AS grouped ON band = band_number
GROUP BY band_number, label
ORDER BY band_number
