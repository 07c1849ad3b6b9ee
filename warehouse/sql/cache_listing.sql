-- The cache rows for `read_objects`: their records, and one row without `record_index` that marks each as complete.
WITH records AS (
    SELECT *, if(source IN (SELECT source FROM read_objects WHERE segment > 0), line >> {line_bits}, 0) AS segment
    FROM {listings}
)
SELECT
    read_key, source, line - (segment << {line_bits}) AS line, doc_id, reason, version, revised, is_page,
    row_number() OVER (PARTITION BY read_key ORDER BY position) AS record_index
FROM records JOIN read_objects USING (source, segment)
UNION ALL BY NAME
SELECT read_key, source, layout FROM read_objects
