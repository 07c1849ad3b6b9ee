-- The redirects that the pages of one split link to, each with its final target.
WITH redirects AS (SELECT title, min(redirect) AS target FROM {documents} WHERE redirect IS NOT NULL GROUP BY title)
SELECT redirects.title, coalesce(second.target, redirects.target)
FROM redirects LEFT JOIN redirects AS second ON second.title = redirects.target
WHERE redirects.title IN (
    SELECT target FROM (SELECT unnest(links, recursive := true) FROM {documents} WHERE split = ?)
)
