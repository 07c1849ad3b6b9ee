-- The number of mentions that do not count, by document and stored key. Only changed documents are read again.
SELECT version, signature, key, mention_count, has_counted_mention
FROM {previous_repeated_mentions} AS previous
SEMI JOIN signatures USING (version, signature)
UNION ALL
SELECT version, signature, key, count(*) FILTER (is_repeated), NOT bool_and(is_repeated)
FROM (
    SELECT
        version, signature, key,
        passage IN (FROM {boilerplate}) OR version IN (SELECT version FROM {duplicates}) AS is_repeated
    FROM {changed_mentions} AS mention
    JOIN signatures USING (version)
)
GROUP BY version, signature, key
HAVING bool_or(is_repeated)
