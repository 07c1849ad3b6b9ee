-- The keys under which the mentions of the concepts in `keys` are stored.
CREATE OR REPLACE TEMP TABLE stored_keys AS
SELECT key, key AS concept_key FROM {keys}
UNION
SELECT unnest(aliases), key FROM {concepts} AS grouped SEMI JOIN {keys} USING (key) WHERE aliases IS NOT NULL
