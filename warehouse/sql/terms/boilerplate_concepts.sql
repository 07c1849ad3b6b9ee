-- The reviewed concepts that occur only in boilerplate, counted as one mention. Only their `adjustment` is NULL.
SELECT grouped.* REPLACE (1::BIGINT AS mention_count, 1::BIGINT AS document_count)
FROM {concepts} AS grouped
SEMI JOIN (FROM {outcomes} WHERE adjustment IS NULL) AS outcomes USING (key)
