-- The mentions, with the key of their concept in place of the key that their document gave them.
SELECT mention.* REPLACE (
    coalesce(alias.concept_key, mention.key) AS key,
    mention.is_first_in_document AND redundant.is_listed IS NULL AS is_first_in_document
)
FROM {mentions} AS mention
LEFT JOIN (
    SELECT {scope}unnest(aliases) AS key, grouped.key AS concept_key FROM {concepts} AS grouped WHERE aliases IS NOT NULL
) AS alias USING ({scope}key)
LEFT JOIN (
    SELECT {scope}unnest(redundant_firsts, recursive := true), true AS is_listed
    FROM {concepts} AS grouped
    WHERE redundant_firsts IS NOT NULL
) AS redundant USING ({scope}version, key)
