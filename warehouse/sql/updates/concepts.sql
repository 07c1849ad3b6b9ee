-- The new rows of `affected_concepts`, without their container counts.
CREATE OR REPLACE TEMP TABLE rescanned_mentions AS
SELECT version, key, start_char, is_first_in_document, score FROM {mentions} AS mention SEMI JOIN rescanned_keys USING (key);

CREATE OR REPLACE TEMP TABLE affected_forms AS
SELECT connected_forms.* REPLACE (coalesce(rescanned_score, touched_keys.best_score, connected_forms.best_score) AS best_score)
FROM connected_forms
LEFT JOIN touched_keys USING (key)
LEFT JOIN (SELECT key, max(score) AS rescanned_score FROM rescanned_mentions GROUP BY key) USING (key)
WHERE key IN (FROM affected_concepts EXCEPT SELECT key FROM connected_aliases UNION SELECT key FROM affected_aliases);

-- The only scan of the stored concepts. It selects those that may be affected, or inside an affected one.
CREATE OR REPLACE TEMP TABLE candidate_concepts AS
WITH
signed_concepts AS MATERIALIZED (
    SELECT DISTINCT surface_key AS key, surface_key, 2 AS mention_count, 1 AS sign
    FROM (SELECT surface_key FROM old_connected_forms UNION ALL SELECT surface_key FROM changed_forms)
),
spellings AS (SELECT lower(key) AS spelling FROM signed_concepts UNION SELECT key FROM ({containers}))
FROM {old_concepts} AS old_concepts
WHERE surface_hash IN (SELECT (md5_number_lower(spelling) >> 33)::INTEGER FROM spellings);

CREATE OR REPLACE TEMP VIEW replaced_concepts AS FROM candidate_concepts SEMI JOIN affected_concepts USING (key);

CREATE OR REPLACE TEMP TABLE updated_concepts AS
WITH
forms AS NOT MATERIALIZED (FROM affected_forms),
aliases AS NOT MATERIALIZED (FROM affected_aliases),
first_mentions AS (
    SELECT version, key, start_char, is_first_in_document FROM {added_mentions} AS added ANTI JOIN regrouped_keys USING (key)
    UNION ALL
    SELECT version, key, start_char, is_first_in_document FROM rescanned_mentions SEMI JOIN regrouped_keys USING (key)
),
redundant_mentions AS (
    FROM ({redundant_mentions})
    UNION ALL BY NAME
    FROM (
        SELECT key AS concept_key, unnest(redundant_firsts, recursive := true)
        FROM replaced_concepts
        ANTI JOIN regrouped_concepts USING (key)
    ) AS earlier
    ANTI JOIN removed_versions USING (version)
)
FROM ({concepts});
