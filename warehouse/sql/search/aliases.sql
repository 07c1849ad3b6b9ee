-- The stored keys that the corpus merges into the concept of another key.
SELECT {key_hash} AS alias_hash, concept_hash
FROM (
    SELECT unnest(aliases) AS key, concept_hash
    FROM (SELECT aliases, {key_hash} AS concept_hash FROM {concepts} AS grouped WHERE aliases IS NOT NULL) AS grouped
)
