-- The mentions of the concepts that have no sentence yet. This join is selective, so it precedes all others.
SELECT concept_key AS key, version, start_char, end_char, passage, is_first_in_document
FROM {mentions} AS mention
JOIN (FROM stored_keys WHERE concept_key NOT IN (SELECT key FROM best_sentences)) AS pending USING (key)
