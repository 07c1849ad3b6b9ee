-- A document that has two keys of one concept has two first mentions, and must count once. Reads `aliases`.
SELECT concept_key, version, key
FROM {mentions}
JOIN (SELECT key, concept_key FROM aliases UNION SELECT concept_key, concept_key FROM aliases) AS merged_keys USING (key)
WHERE is_first_in_document
QUALIFY row_number() OVER (PARTITION BY concept_key, version ORDER BY start_char, key) > 1
