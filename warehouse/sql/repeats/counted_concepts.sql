SELECT raw.* REPLACE (
    mention_count - coalesce(repeated_mentions, 0) AS mention_count,
    -- A document is also subtracted if only an alias of the concept counts in it.
    greatest(document_count - coalesce(repeated_documents, 0), 1) AS document_count
)
FROM {concepts} AS raw
LEFT JOIN {discounts} AS discounts USING (key)
WHERE raw.mention_count > coalesce(repeated_mentions, 0)
