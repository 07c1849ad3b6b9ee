-- Each document's first mention comes before any second one, and the hash spreads the rest over the text.
SELECT key, filename, version, start_char, end_char
FROM (
    SELECT
        key, filename, version, start_char, end_char,
        row_number() OVER (
            PARTITION BY key ORDER BY is_first_in_document DESC, hash(version, start_char, end_char)
        ) AS sample_rank
    FROM {mentions}
    WHERE key IN (SELECT unnest(from_json(?, '["VARCHAR"]')))
)
WHERE sample_rank <= {count}
ORDER BY sample_rank
