-- The metadata values of a pseudo-random sample of 500 documents.
SELECT name, trim(value) AS written
FROM (
    SELECT unnest(json_keys(metadata)) AS name, unnest(json_extract_string(metadata, '$.*')) AS value
    FROM (SELECT metadata FROM {documents} AS document WHERE metadata <> '{{}}' ORDER BY version LIMIT 500)
)
WHERE written <> ''
