-- The candidate phrases, most frequent first: the anchors, link targets and titles of `counted_pages`,
-- and the titles of redirects whose target is not a held-out page.
WITH pages AS NOT MATERIALIZED (FROM {documents} SEMI JOIN counted_pages USING (version)),
links AS (SELECT unnest(links, recursive := true) FROM pages),
titles AS (
    SELECT regexp_replace(title, ' \([^()]*\)$', '') AS title
    FROM (
        SELECT title FROM pages
        UNION ALL SELECT target FROM links
        UNION ALL
        SELECT title FROM {documents}
        WHERE redirect NOT IN (SELECT title FROM {documents} WHERE redirect IS NULL AND split <> 'training')
            AND redirect IS NOT NULL
    )
),
phrases AS (
    SELECT surface AS phrase FROM links
    UNION ALL SELECT title FROM titles
    -- MediaWiki capitalises every title, so "Heat exchanger" may stand for "heat exchanger".
    UNION ALL SELECT lower(title[1]) || title[2:] FROM titles WHERE title[2:] = lower(title[2:]) AND title LIKE '% %'
)
SELECT phrase FROM phrases WHERE phrase IS NOT NULL GROUP BY phrase ORDER BY count(*) DESC, phrase LIMIT {limit}
