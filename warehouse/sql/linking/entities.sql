-- Numbers the entities from 1 in descending order of priority, and keeps the first `max_entities`.
CREATE TABLE links AS
SELECT anchors.* REPLACE (coalesce(target, title) AS title) FROM anchors LEFT JOIN aliases USING (title);

CREATE MACRO spells_title(anchor, title) AS upper(anchor[1]) || anchor[2:] = title;

CREATE TABLE ranked_entities AS
WITH counts AS (
    SELECT
        title,
        sum(count)::BIGINT AS count,
        2 * coalesce(sum(count) FILTER (letter_case = 'lower'), 0) > sum(count) AS is_term,
        -- Links whose anchor differs from the title count twice, because the tail cannot represent them.
        sum(count) + coalesce(sum(count) FILTER (NOT spells_title(anchor, title)), 0) AS priority
    FROM (
        SELECT title, anchor, letter_case, count FROM links
        UNION ALL SELECT title, title, NULL, 0 FROM pages
    )
    GROUP BY title
)
SELECT row_number() OVER (ORDER BY priority DESC, length(title), title) AS entity, * EXCLUDE (priority) FROM counts;

CREATE TABLE entities AS
SELECT
    *,
    regexp_replace(title, ' \([^()]*\)$|, .*', '') AS base_title,
    CASE
        WHEN title LIKE '%)' THEN regexp_extract(title, '\pL*\)$')
        WHEN regexp_matches(title, '^\d{4}') THEN '(year)'
        WHEN contains(title, ', ') THEN ','
        WHEN contains(title, ' at the ') THEN 'at the'
        WHEN regexp_matches(title, '^\S+ (of|in) ') THEN regexp_extract(title, '^\S+ (of|in)')
        WHEN title LIKE '% team' THEN regexp_extract(title, '\S+ team$')
        WHEN regexp_matches(title, '(^| )(A?\.?[FS]\.?C\.?|C\.?F\.?)( |$)') THEN 'F.C.'
        ELSE regexp_extract(title, ' \S+$')
    END AS title_form
FROM ranked_entities
WHERE entity <= getvariable('max_entities');

CREATE TABLE entity_contexts AS
SELECT entity, type, context_count, vector_sum
FROM contexts LEFT JOIN aliases USING (title) JOIN entities ON entities.title = coalesce(target, contexts.title)
ORDER BY entity;
