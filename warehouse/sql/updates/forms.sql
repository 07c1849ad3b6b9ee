-- The old and new forms of the components (see hashed_forms.sql) that contain an added or removed mention.
CREATE OR REPLACE TEMP TABLE changed_forms AS
SELECT *, 1 AS sign FROM ({added_forms}) UNION ALL SELECT *, -1 FROM ({removed_forms});

CREATE OR REPLACE TEMP TABLE connected_hashes AS
WITH RECURSIVE
edges AS MATERIALIZED (
    SELECT unnest([key_hash, key_hash, spelling_hash, entity_hash]) AS source, unnest([spelling_hash, entity_hash, key_hash, key_hash]) AS target
    FROM {stored_forms} AS stored_forms
    WHERE coalesce(spelling_hash, entity_hash) IS NOT NULL
),
nodes AS (
    SELECT unnest([key_hash, spelling_hash, entity_hash]) AS key_hash FROM changed_forms
    UNION
    SELECT target FROM edges SEMI JOIN nodes ON source = key_hash
)
FROM nodes;

CREATE OR REPLACE TEMP TABLE old_connected_forms AS FROM {old_forms} AS old_forms SEMI JOIN connected_hashes USING (key_hash);

-- Only the best score of a whole key is ever read. A maximum cannot be subtracted, so it is stale if a removed mention
-- had it, and no added one reaches it.
CREATE OR REPLACE TEMP TABLE touched_keys AS
SELECT key, greatest(old_score, added_score) AS best_score, removed_score >= old_score AND (added_score >= old_score) IS NOT true AS is_stale
FROM (
    SELECT key, max(best_score) FILTER (sign > 0) AS added_score, max(best_score) FILTER (sign < 0) AS removed_score
    FROM changed_forms
    GROUP BY key
)
LEFT JOIN (SELECT key, max(best_score) AS old_score FROM old_connected_forms GROUP BY key) USING (key);

CREATE OR REPLACE TEMP TABLE connected_forms AS
FROM old_connected_forms ANTI JOIN touched_keys USING (key)
UNION ALL BY NAME
SELECT
    * EXCLUDE (mentions, documents, short_form_documents, best_score, sign),
    sum(sign * signed.mentions)::BIGINT AS mentions,
    sum(sign * signed.documents)::BIGINT AS documents,
    sum(sign * signed.short_form_documents)::BIGINT AS short_form_documents
FROM (
    SELECT *, 1 AS sign FROM old_connected_forms SEMI JOIN touched_keys USING (key) UNION ALL BY NAME FROM changed_forms
) AS signed
GROUP BY ALL
HAVING sum(sign * signed.mentions) > 0;
