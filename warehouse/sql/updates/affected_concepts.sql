CREATE OR REPLACE TEMP TABLE connected_aliases AS WITH forms AS NOT MATERIALIZED (FROM connected_forms) FROM ({aliases});

CREATE OR REPLACE TEMP TABLE changed_aliases AS
SELECT key, concept_key, is_short_form
FROM (
    SELECT *, 1 AS sign FROM connected_aliases
    UNION ALL
    SELECT *, -1 FROM {old_aliases} AS old_aliases SEMI JOIN old_connected_forms USING (key)
)
GROUP BY ALL
HAVING sum(sign) <> 0;

-- The concepts, old and new, whose rows may change. The concept of a key that is no alias has that key.
CREATE OR REPLACE TEMP TABLE affected_concepts AS
SELECT key FROM touched_keys
UNION SELECT concept_key FROM connected_aliases SEMI JOIN touched_keys USING (key)
UNION SELECT unnest([key, concept_key]) FROM changed_aliases;

CREATE OR REPLACE TEMP TABLE affected_aliases AS FROM connected_aliases WHERE concept_key IN (FROM affected_concepts);

-- The concepts that gain or lose mentions of earlier documents, and all keys of those that are merged.
CREATE OR REPLACE TEMP TABLE regrouped_concepts AS
SELECT DISTINCT unnest([key, concept_key]) AS key FROM changed_aliases SEMI JOIN old_connected_forms USING (key);

CREATE OR REPLACE TEMP TABLE regrouped_keys AS
SELECT DISTINCT unnest([key, concept_key]) AS key FROM affected_aliases WHERE concept_key IN (FROM regrouped_concepts);

-- The keys whose mentions in unchanged documents must be read.
CREATE OR REPLACE TEMP TABLE rescanned_keys AS
FROM regrouped_keys UNION SELECT key FROM touched_keys SEMI JOIN connected_forms USING (key) WHERE is_stale;
