-- The records that would replace a stored document.
SELECT
    position, input.source, line, doc_id, revised, live.version AS stored_version, live.source AS stored_source
FROM (FROM readable ANTI JOIN repeats USING (position) ANTI JOIN live USING (version)) AS input
JOIN live USING (doc_id)
