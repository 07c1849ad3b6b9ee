-- Counts the links of the training pages and of `anchor_counts` by anchor and title, after redirects.
CREATE TABLE pages AS SELECT DISTINCT title FROM documents WHERE redirect IS NULL AND title IS NOT NULL;

CREATE TABLE redirects AS
WITH direct AS (SELECT title, min(redirect) AS target FROM documents WHERE redirect IS NOT NULL GROUP BY title)
SELECT direct.title, coalesce(second.target, direct.target) AS target
FROM direct LEFT JOIN direct AS second ON second.title = direct.target;

CREATE TABLE anchors AS
WITH links AS (
    SELECT surface AS anchor, target AS title, 1 AS count, 1 AS page_count
    FROM (SELECT unnest(links, recursive := true) FROM documents WHERE split = 'training')
    UNION ALL SELECT anchor, title, count, 0 FROM anchor_counts
), counts AS (
    SELECT anchor, coalesce(target, title) AS title, sum(count)::BIGINT AS count, sum(page_count)::BIGINT AS page_count
    FROM links LEFT JOIN redirects USING (title)
    GROUP BY ALL
)
SELECT *, hash_name(anchor) AS key, classify_case(anchor) AS letter_case
FROM counts
WHERE regexp_matches(anchor, '\pL') AND length(anchor) <= 100 AND NOT contains(title, chr(10));

CREATE TABLE titles AS
SELECT *, hash_name(title) AS key
FROM (
    SELECT
        title,
        sum(count)::BIGINT AS count,
        2 * coalesce(sum(count) FILTER (letter_case = 'lower'), 0) > sum(count) AS is_term,
        bool_or(is_page) AS is_page
    FROM (
        SELECT title, count, letter_case, false AS is_page FROM anchors
        UNION ALL SELECT title, 0, NULL, true FROM pages
    )
    GROUP BY title
);
