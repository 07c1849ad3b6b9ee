-- The concepts that `keyed_terms` identify by key, or else by name. A lower `closeness` is a closer match.
CREATE OR REPLACE TEMP TABLE term_matches AS
WITH candidates AS MATERIALIZED (
    SELECT key, concept
    FROM {concepts}
    WHERE concept IN (SELECT term FROM keyed_terms)
        OR key IN (SELECT concept_key FROM keyed_terms WHERE concept_key IS NOT NULL)
)
SELECT position, key, concept, 0 AS closeness FROM keyed_terms JOIN candidates ON key = concept_key
UNION ALL
SELECT position, key, concept, 1 FROM keyed_terms JOIN candidates ON concept = term WHERE concept_key IS NULL
