-- The amounts by which boilerplate and duplicates inflate each concept's counts.
SELECT key, repeated_mentions, coalesce(len(repeated_versions), 0) AS repeated_documents, repeated_versions
FROM (
    SELECT
        coalesce(concept_key, key) AS key, sum(mention_count)::BIGINT AS repeated_mentions,
        list_distinct(list(version) FILTER (NOT has_counted_mention)) AS repeated_versions
    FROM {repeated_mentions} AS repeated
    LEFT JOIN repeated_aliases USING (key)
    GROUP BY ALL
)
