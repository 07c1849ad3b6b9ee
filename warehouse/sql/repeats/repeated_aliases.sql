FROM (SELECT unnest(aliases) AS key, grouped.key AS concept_key FROM {concepts} AS grouped WHERE aliases IS NOT NULL) AS alias
SEMI JOIN {repeated_mentions} AS repeated USING (key)
