-- The input version and the stored version of each pair of single-document files in `file_pairs`.
SELECT file_pairs.source, previous_source, readable.version, live.version
FROM file_pairs
JOIN readable ON readable.source = file_pairs.source
JOIN live ON live.source = previous_source
WHERE readable.line IS NULL AND is_derived_id(readable.doc_id)
