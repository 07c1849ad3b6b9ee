FROM {documents} AS document
ANTI JOIN {duplicates} AS duplicates USING (version)
WHERE redirect IS NULL
