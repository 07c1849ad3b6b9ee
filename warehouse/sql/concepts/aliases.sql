-- The keys that the corpus as a whole shows to be another concept: key, concept_key, is_short_form. Reads `forms`.
-- A rule may relate only keys that updates/hashed_forms.sql connects.
WITH RECURSIVE
-- Only keys that share a spelling or an entity can merge, and they are few.
shared_forms AS MATERIALIZED (
    SELECT key, CASE WHEN basis = 'noun' AND surface_key = lower(entity) THEN entity END AS noun_title
    FROM forms
    WHERE hash(surface_key) IN (SELECT hash(surface_key) FROM forms GROUP BY ALL HAVING min(hash(key)) < max(hash(key)))
),
listed_entities AS MATERIALIZED (
    SELECT entity AS key, min(key) AS target
    FROM (
        FROM (SELECT key, entity, sum(mentions) AS mentions FROM forms WHERE basis = 'listed' AND type <> 'term' GROUP BY ALL)
        QUALIFY 2 * mentions > sum(mentions) OVER (PARTITION BY key)
    )
    WHERE entity IS NOT NULL
    GROUP BY entity
    HAVING count(*) = 1
),
spellings AS MATERIALIZED (
    SELECT
        key, surface_key, is_plural, basis, type, basis NOT IN ('defined', 'short form') AS is_own,
        bool_or(entity IS NOT NULL) AS is_linked, bool_or(entity = key) AS is_title,
        bool_or(entity = key AND penalty < 0) AS spells_title, min(identifier) AS identifier,
        sum(mentions) FILTER (surface = lower(surface))::BIGINT AS lower_case_mentions,
        sum(mentions)::BIGINT AS mentions, sum(short_form_documents)::BIGINT AS documents
    FROM forms
    WHERE key IN (SELECT key FROM shared_forms UNION SELECT key FROM listed_entities)
    GROUP BY ALL
),
noun_titles AS MATERIALIZED (SELECT DISTINCT noun_title FROM shared_forms WHERE noun_title IS NOT NULL),
-- Each key has the firmest basis of its mentions, and the commonest spelling and type.
keys AS MATERIALIZED (
    SELECT
        key, kind, mentions, identifier, has_one_spelling, main.surface_key, main.is_plural, main.type,
        (
            CASE kind WHEN 'listed' THEN 6 WHEN 'entity' THEN 5 WHEN 'noun' THEN 4 WHEN 'word' THEN 3 WHEN 'acronym' THEN 3
            WHEN 'name' THEN 3 - (main.is_plural AND main.type IN ('name', 'product'))::INTEGER
            ELSE (key = main.surface_key)::INTEGER END,
            mentions,
            key
        ) AS precedence
    FROM (
        SELECT
            key,
            CASE
                WHEN bool_or(basis = 'listed') THEN 'listed'
                -- "Diabetes is" has the form of a name, but the type and the entity of the noun.
                WHEN bool_and(type IS NOT DISTINCT FROM 'term') AND key IN (FROM noun_titles) THEN 'capitals'
                WHEN bool_or(is_title) THEN 'entity'
                WHEN bool_or(basis = 'noun') THEN 'noun' WHEN bool_or(basis = 'name') THEN 'name'
                WHEN bool_or(basis = 'acronym') THEN 'acronym' WHEN bool_or(basis = 'word') THEN 'word' ELSE 'capitals'
            END AS kind,
            sum(mentions)::BIGINT AS mentions,
            min(identifier) AS identifier,
            min(surface_key) = max(surface_key) AS has_one_spelling,
            max({{'mentions': mentions, 'surface_key': surface_key, 'is_plural': is_plural, 'type': coalesce(type, '')}}) AS main
        FROM spellings
        WHERE is_own
        GROUP BY key
    )
),

-- First, equal spellings: a key joins one of higher precedence, so that no cycle can form.
candidates AS (
    SELECT
        source.key, target.key AS target, target.kind AS target_kind, sum(spelling.mentions) AS evidence,
        bool_or(spells_title) IS true AS spells_title, target.has_one_spelling, source.surface_key, source.mentions, source.kind
    FROM keys AS source
    JOIN spellings AS spelling ON spelling.surface_key = source.surface_key AND spelling.is_own
    JOIN keys AS target ON target.key = spelling.key
    WHERE target.precedence > source.precedence
        AND source.kind NOT IN ('entity', 'noun') AND source.identifier IS NULL AND target.identifier IS NULL
        AND CASE
            -- A legal suffix marks a company: "Boston Co" is not Boston, nor "Price Co" a price.
            WHEN source.kind = 'name' AND len(string_split(source.key, ' ')) > len(string_split(source.surface_key, ' '))
                THEN spelling.is_plural = source.is_plural AND CASE target.kind
                    WHEN 'noun' THEN false WHEN 'entity' THEN target.type IN ('organization', '')
                    ELSE target.type NOT IN ('location', 'name')
                END
            -- A heading joins its term, and so does a phrase in title case. "Apple" does not join "apple".
            WHEN target.kind = 'noun' THEN source.kind = 'capitals' OR (source.kind = 'name' AND (contains(source.key, ' ') OR source.type = 'term'))
            WHEN target.key = source.surface_key THEN true
            -- "Democrats" joins "Democrat", but "Americas" does not join "America".
            WHEN spelling.is_plural <> source.is_plural THEN source.is_plural AND source.type IN ('name', 'product')
            WHEN source.kind = 'name' THEN (source.type = 'location') = (target.type = 'location')
            -- A definition is better evidence than a link.
            WHEN source.kind = 'acronym' AND target.kind = 'entity'
                THEN source.surface_key NOT IN (SELECT surface_key FROM spellings WHERE basis = 'defined')
            ELSE true
        END
    GROUP BY ALL
),
weighed AS MATERIALIZED (
    SELECT
        *,
        evidence / sum(evidence) OVER (PARTITION BY key, target_kind) AS share,
        -- One link among many unlinked mentions of a spelling is probably wrong, unless they spell its title.
        spells_title OR 3 * evidence >= sum(mentions) OVER (PARTITION BY surface_key, target) AS is_supported
    FROM candidates
),
edges AS MATERIALIZED (
    SELECT key, arg_max(target, (evidence, target)) AS target
    FROM weighed
    WHERE CASE
        WHEN target_kind = 'entity' THEN share >= 0.75 AND is_supported
        WHEN target_kind = 'noun' AND kind = 'name' THEN evidence >= greatest(3, 0.1 * mentions)
        ELSE true
    END
    GROUP BY key
    UNION ALL
    -- The few linked mentions then join the unlinked ones instead.
    SELECT target, arg_max(key, (mentions, key))
    FROM weighed
    WHERE target_kind = 'entity' AND target NOT IN (SELECT key FROM listed_entities)
    GROUP BY target
    HAVING bool_and(has_one_spelling AND share = 1 AND NOT is_supported)
    UNION ALL
    FROM listed_entities SEMI JOIN (FROM keys WHERE kind = 'entity' AND identifier IS NULL) USING (key)
),
paths AS (FROM edges UNION SELECT paths.key, edges.target FROM paths JOIN edges ON edges.key = paths.target),
roots AS MATERIALIZED (FROM paths WHERE target NOT IN (SELECT key FROM edges)),

-- Then short forms: one that is unresolved in its own documents joins the full form on which the others agree.
merged AS MATERIALIZED (SELECT spellings.* REPLACE (coalesce(target, key) AS key) FROM spellings LEFT JOIN roots USING (key)),
groups AS MATERIALIZED (
    SELECT
        key, min(surface_key) AS surface_key, min(identifier) AS identifier, sum(mentions) AS mentions,
        coalesce(2 * sum(lower_case_mentions) > sum(mentions), false) AS is_lower_case,
        min(surface_key) = max(surface_key) AND bool_and(basis NOT IN ('noun', 'listed'))
            AND (bool_or(basis = 'acronym') OR bool_or(is_title) IS NOT true) AS may_be_short_form
    FROM merged
    WHERE is_own
    GROUP BY key
),
expansions AS (
    SELECT
        merged.surface_key, key AS target, any_value(groups.identifier) AS identifier, sum(merged.mentions) AS mentions,
        bool_or(basis <> 'short form') OR sum(documents) >= 3 AS is_reliable,
        bool_or(basis <> 'short form') AS is_acronym, sum(lower_case_mentions) IS NOT NULL AS has_lower_case,
        sum(documents) / sum(sum(documents)) OVER (PARTITION BY merged.surface_key) AS share
    FROM merged
    JOIN groups USING (key)
    -- The link of an acronym counts like a definition only if the corpus also names that entity otherwise.
    WHERE NOT is_own OR (basis = 'acronym' AND is_linked AND NOT may_be_short_form)
    GROUP BY merged.surface_key, key
),
short_forms AS MATERIALIZED (
    SELECT key, target
    FROM groups
    JOIN expansions USING (surface_key)
    WHERE may_be_short_form AND key <> target AND is_reliable AND share >= 0.9
        AND (is_acronym OR expansions.mentions >= 0.25 * groups.mentions)
        -- "CTS" does not define "cts".
        AND (has_lower_case OR NOT is_lower_case)
        AND coalesce(groups.identifier = expansions.identifier, true)
),
final_short_forms AS MATERIALIZED (FROM short_forms WHERE target NOT IN (SELECT key FROM short_forms))

SELECT
    roots.key, coalesce(final_short_forms.target, roots.target) AS concept_key,
    final_short_forms.target IS NOT NULL AS is_short_form
FROM roots
LEFT JOIN final_short_forms ON final_short_forms.key = roots.target
UNION ALL
SELECT key, target, true FROM final_short_forms
