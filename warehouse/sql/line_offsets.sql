-- A file that is split without counting its lines, and a table of several files, are numbered in segments: the high
-- bits of `line` are the segment. Each segment ends with a record, so its highest line is its line count.
CREATE OR REPLACE TEMP TABLE line_offsets AS
SELECT source, segment, sum(line_count) OVER (PARTITION BY source ORDER BY segment) - line_count AS line_offset
FROM (
    SELECT source, line >> {bits} AS segment, max(line % (1::BIGINT << {bits})) AS line_count
    FROM segmented_listing
    WHERE source IN (SELECT source FROM segmented_listing WHERE line >= 1::BIGINT << {bits})
    GROUP BY ALL
);

CREATE OR REPLACE TEMP VIEW renumbered_listing AS
SELECT record.* REPLACE ((line % (1::BIGINT << {bits}) + coalesce(line_offset, 0))::BIGINT AS line)
FROM segmented_listing AS record
LEFT JOIN line_offsets ON line_offsets.source = record.source AND segment = line >> {bits};
