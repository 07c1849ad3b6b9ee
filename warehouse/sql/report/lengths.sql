SELECT if(words = 6, '6+', words::VARCHAR) AS label, count(concept) AS count
FROM range(1, 7) AS bands (words)
LEFT JOIN {concepts} AS grouped ON words = least(len(string_split(concept, ' ')), 6)
GROUP BY words
ORDER BY words
