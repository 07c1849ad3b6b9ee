-- The changes of the container counts, and `changed_concepts`: the stored rows of all concepts that change.
CREATE OR REPLACE TEMP TABLE container_changes AS
WITH signed_concepts AS (
    SELECT key, surface_key, mention_count, 1 AS sign FROM updated_concepts
    UNION ALL
    SELECT key, surface_key, mention_count, -1 FROM replaced_concepts
)
FROM ({containers})
WHERE container_count <> 0 OR container_mentions <> 0;

CREATE OR REPLACE TEMP TABLE affected_containers AS
SELECT key, sum(container_count)::BIGINT AS container_count, sum(container_mentions)::BIGINT AS container_mentions
FROM (
    FROM container_changes
    UNION ALL
    FROM {old_containers} AS old_containers
    WHERE key IN (SELECT key FROM container_changes UNION ALL SELECT lower(surface_key) FROM updated_concepts)
)
GROUP BY key
HAVING sum(container_count) > 0;

CREATE OR REPLACE TEMP TABLE changed_concepts AS
WITH
containers AS (FROM affected_containers),
grouped AS (
    FROM updated_concepts
    UNION ALL BY NAME
    SELECT * EXCLUDE (container_count, container_mentions, surface_hash)
    FROM candidate_concepts
    ANTI JOIN affected_concepts USING (key)
    WHERE lower(surface_key) IN (SELECT key FROM container_changes)
)
FROM ({stored_rows});
