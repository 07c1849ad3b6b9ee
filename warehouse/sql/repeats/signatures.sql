-- For each document with mentions that do not count, a hash that changes when the set of those mentions does.
SELECT version, (bit_xor(hash(passage, 1)) >> 1)::BIGINT AS signature
FROM (
    SELECT version, passage FROM shared_passages SEMI JOIN {boilerplate} AS boilerplate USING (passage)
    UNION ALL
    SELECT version, 1 FROM {duplicates}
)
GROUP BY version
