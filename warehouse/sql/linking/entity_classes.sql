-- Each entity with the class of its title and a type. The classes are the forms of title that most often have to be
-- told from another candidate, such as "... football team".
CREATE TABLE classified_entities AS
WITH classes AS (
    SELECT title_form, row_number() OVER (ORDER BY sum(candidates.count) DESC, title_form) AS title_class
    FROM candidates JOIN entities USING (entity)
    WHERE title_match < 2 AND prior < 0.9
    GROUP BY title_form
    HAVING count(DISTINCT entity) >= 10
    QUALIFY title_class < getvariable('title_class_count')
),
-- One tag is often wrong. The form of the title and the titles that share its first or last word also vote.
votes AS (
    SELECT entity, type, context_count AS weight FROM entity_contexts WHERE type IS NOT NULL
    UNION ALL
    SELECT entity, type, 2 FROM (SELECT entity, infer_type(title) AS type FROM entities WHERE NOT is_term)
    WHERE type IS NOT NULL
),
title_words AS (
    SELECT entity, unnest([regexp_extract(base_title, '^\S+ '), regexp_extract(base_title, ' \S+$')]) AS word
    FROM entities
    WHERE contains(base_title, ' ') AND NOT is_term
),
word_votes AS (
    SELECT word, type, 1.2 * count(DISTINCT entity) / (2 + sum(count(DISTINCT entity)) OVER (PARTITION BY word)) AS weight
    FROM votes JOIN title_words USING (entity)
    GROUP BY word, type
),
types AS (
    SELECT entity, arg_max(type, (weight, type)) AS type
    FROM (
        SELECT entity, type, sum(weight::DECIMAL(18, 3)) AS weight
        FROM (FROM votes UNION ALL SELECT entity, type, weight FROM title_words JOIN word_votes USING (word))
        GROUP BY entity, type
    )
    WHERE weight >= 0.6
    GROUP BY entity
)
SELECT entity, title, count, coalesce(title_class, 0) AS title_class, if(is_term, 'term', type) AS type
FROM entities LEFT JOIN classes USING (title_form) LEFT JOIN types USING (entity)
ORDER BY entity;
