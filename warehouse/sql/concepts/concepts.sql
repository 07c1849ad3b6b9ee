-- One row per concept. Reads `forms`, `aliases` and `redundant_mentions`.
WITH
merges AS (
    SELECT concept_key AS key, aliases, redundant_firsts
    FROM (SELECT concept_key, list(key ORDER BY key) AS aliases FROM aliases GROUP BY concept_key)
    LEFT JOIN (
        SELECT concept_key, list_sort(list({{'version': version, 'key': key}})) AS redundant_firsts
        FROM redundant_mentions
        GROUP BY concept_key
    ) USING (concept_key)
),
-- Most keys have one row in `forms`, with plain spaces, and skip the expensive list aggregation.
-- A hash collision only adds work.
varied AS MATERIALIZED (
    SELECT hash(key) FROM forms GROUP BY ALL HAVING count(*) > 1 OR bool_or(regexp_matches(surface, '[^ -~]|  '))
    UNION
    SELECT unnest([hash(key), hash(concept_key)]) FROM aliases
),
varied_forms AS MATERIALIZED (
    SELECT
        coalesce(concept_key, key) AS key,
        -- The key tells whether a line-end hyphen divides a word ("tur-", "bine") or a compound ("step-", "down").
        CASE WHEN regexp_matches(surface, '[^ -~]|  ') THEN regexp_replace(
            CASE WHEN regexp_matches(surface, '\xAD|[-‐‑][ \t]*[\r\n]') THEN regexp_replace(
                regexp_replace(surface, '\xAD\s*', '', 'g'),
                '([\pL\d])([-‐‑])[ \t]*[\r\n]\s*',
                CASE WHEN len(regexp_extract_all(surface, '[\pL\xAD]+|\d+')) > len(string_split(surface_key, ' ')) THEN '\1' ELSE '\1\2' END,
                'g'
            ) ELSE surface END,
            '[\s\pZ]+', ' ', 'g'
        ) ELSE surface END AS form,
        -- "Standard" at the start of a sentence is not shown in lower case once it has joined a name.
        CASE WHEN concept_key IS NULL OR concept_key = surface_key THEN headword END AS headword,
        penalty + CASE WHEN is_short_form THEN 120 WHEN concept_key IS NOT NULL THEN 3 ELSE 0 END AS penalty,
        is_abbreviation OR coalesce(is_short_form, false) AS is_abbreviation,
        surface_key, type, entity, identifier, mentions, documents, best_score
    FROM forms
    LEFT JOIN aliases USING (key)
    WHERE hash(key) IN (FROM varied)
),
-- A concept's type and entity are the most frequent of its mentions, and of equally frequent ones the first in
-- alphabetical order.
types AS (
    SELECT key, min((-mentions, type))[2] AS type
    FROM (SELECT key, type, sum(mentions)::BIGINT AS mentions FROM varied_forms WHERE type IS NOT NULL GROUP BY ALL)
    GROUP BY key
),
entities AS (
    SELECT key, min((entity <> key, -mentions, entity)) AS top_entity
    FROM (SELECT key, entity, sum(mentions)::BIGINT AS mentions FROM varied_forms WHERE entity IS NOT NULL GROUP BY ALL)
    GROUP BY key
),
summarized AS (
    SELECT
        key, best[2] AS concept, best[3] AS surface_key, variants, mention_count,
        document_count - coalesce(len(redundant_firsts), 0) AS document_count, best_score, identifier, type,
        -- A few links among many mentions are probably wrong.
        CASE WHEN NOT top_entity[1] OR -4 * top_entity[2] >= mention_count THEN top_entity[3] END AS entity,
        aliases, redundant_firsts
    FROM (
        SELECT
            key,
            min((penalty - log2(mentions), coalesce(headword, form), surface_key)) AS best,
            list_transform(list_sort(list((is_abbreviation, -mentions, form))), lambda variant: variant[3]) AS variants,
            sum(mentions)::BIGINT AS mention_count, sum(documents)::BIGINT AS document_count,
            max(best_score) AS best_score, min(identifier) AS identifier
        FROM (
            SELECT
                key, form, min(penalty) AS penalty, min(surface_key) AS surface_key, sum(mentions)::BIGINT AS mentions,
                CASE WHEN 2 * sum(mentions) FILTER (headword IS NOT NULL) >= sum(mentions) THEN min(headword) END AS headword,
                bool_and(is_abbreviation) AS is_abbreviation,
                sum(documents)::BIGINT AS documents, max(best_score) AS best_score, min(identifier) AS identifier
            FROM varied_forms
            GROUP BY key, form
        )
        GROUP BY key
    )
    LEFT JOIN types USING (key)
    LEFT JOIN entities USING (key)
    LEFT JOIN merges USING (key)
    UNION ALL
    SELECT
        key, coalesce(headword, surface), surface_key, [surface], mentions, documents, best_score, identifier, type,
        entity, NULL, NULL
    FROM forms
    WHERE hash(key) NOT IN (FROM varied)
)
SELECT * REPLACE (
    CASE WHEN variants[1] = concept THEN variants ELSE [concept] || list_filter(variants, lambda form: form <> concept) END AS variants
)
FROM summarized
