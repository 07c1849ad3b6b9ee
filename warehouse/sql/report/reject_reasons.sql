-- Reasons are truncated at a colon or semicolon, because the remainder differs for each row.
SELECT regexp_extract(reason, '^[^:;]*') AS reason, count(*) AS rejects
FROM rejects
WHERE corpus = $1
GROUP BY ALL
ORDER BY 2 DESC, 1
LIMIT 10
