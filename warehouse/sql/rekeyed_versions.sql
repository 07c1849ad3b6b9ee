-- The rows of `rekey_candidates` whose text the same file now supplies under another id.
WITH texts AS (
    SELECT DISTINCT source, is_derived_id(doc_id) AS is_derived, hash(text) AS text_hash
    FROM accepted SEMI JOIN rekey_candidates USING (source) JOIN contents USING (version)
)
SELECT DISTINCT version
FROM rekey_candidates AS candidate
JOIN contents USING (version)
JOIN texts ON texts.source = candidate.source AND text_hash = hash(text)
WHERE texts.is_derived <> candidate.is_derived OR candidate.source IN (FROM rekeyed_files)
