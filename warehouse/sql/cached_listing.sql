-- The cached records of `reused_objects`. Their positions are negative, and so differ from those of new records.
SELECT
    source, line + (segment << {line_bits}) AS line, doc_id, reason, version, revised, is_page, false AS is_written,
    (-1 - object_index) * (1::BIGINT << {position_bits}) + record_index AS position
FROM {cache} AS cache JOIN reused_objects USING (read_key)
WHERE record_index IS NOT NULL
