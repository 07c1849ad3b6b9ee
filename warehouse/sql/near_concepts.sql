-- $1 is a corpus or NULL, and $2 the search term. Similar spellings come first, then the concepts that contain it.
SELECT concept
FROM (
    SELECT concept, mention_count, jaro_winkler_similarity(lower(concept), lower($2), 0.85) AS similarity
    FROM concepts
    WHERE $1::VARCHAR IS NULL OR corpus = $1
)
WHERE similarity > 0 OR contains(lower(concept), lower($2))
GROUP BY concept
ORDER BY max(similarity) + ln(sum(mention_count)) / 100 DESC, concept
LIMIT 8
