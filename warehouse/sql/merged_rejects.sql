-- The rejects of this load, and the earlier ones that it does not supersede.
FROM {latest}
UNION ALL
FROM {earlier} AS earlier
ANTI JOIN (FROM sources UNION SELECT source FROM skipped UNION SELECT previous_source FROM moves) USING (source)
ANTI JOIN accepted USING (doc_id)
WHERE NOT {prune} AND NOT (
    -- The same reject in a file that has moved.
    source IN (FROM deleted_files)
    AND hash(parse_filename(source), line, reason) IN (SELECT hash(parse_filename(source), line, reason) FROM {latest})
)
ORDER BY source, line
