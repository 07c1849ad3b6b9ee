-- The candidates of each name key: the targets of its anchors, and the entities whose title or redirect it is.
CREATE TABLE candidates AS
WITH names AS (
    SELECT *, hash_name(anchor) AS key
    FROM (
        SELECT title AS anchor, title, 2 AS title_match FROM entities
        UNION ALL SELECT base_title, title, 1 FROM entities WHERE base_title <> title
        UNION ALL SELECT title, target, 0 FROM aliases
    )
    WHERE regexp_matches(anchor, '\pL')
), plurals AS (
    SELECT *, hash_name(anchor) AS key
    FROM (
        SELECT regexp_replace(title, '([^aeou])y$', '\1ie') || 's' AS anchor, title, 2 AS title_match
        FROM entities
        WHERE is_term
    )
), pairs AS (
    SELECT
        key,
        title,
        min(anchor) AS anchor,
        coalesce(sum(count), 0)::BIGINT AS count,
        coalesce(sum(page_count), 0)::BIGINT AS page_count,
        coalesce(sum(count) FILTER (letter_case = 'lower'), 0)::BIGINT AS lower_case_count,
        coalesce(sum(count) FILTER (letter_case = 'upper'), 0)::BIGINT AS upper_case_count,
        coalesce(max(title_match), 0) AS title_match
    FROM (FROM links UNION ALL BY NAME FROM names UNION ALL BY NAME FROM plurals SEMI JOIN links USING (key))
    GROUP BY key, title
), priors AS (
    -- Entities beyond `max_entities` keep their share, so that the others' priors stay calibrated.
    SELECT *, (3 * count + 1) / sum(3 * count + 1) OVER (PARTITION BY key) AS prior FROM pairs
)
SELECT priors.*, entity
FROM priors JOIN entities USING (title)
WHERE prior >= 0.002 AND (priors.count > 1 OR title_match > 0 OR prior >= 0.02)
QUALIFY row_number() OVER (PARTITION BY key ORDER BY priors.count DESC, entity) <= 16;

-- Beyond `max_entities`, an anchor that spells its title needs no more than a hash.
CREATE TABLE tail AS
SELECT hash_spelling(anchor) AS hash, sum(links.count)::BIGINT AS count
FROM links JOIN ranked_entities USING (title) ANTI JOIN candidates USING (key)
WHERE entity > getvariable('max_entities') AND spells_title(anchor, title)
GROUP BY anchor;
