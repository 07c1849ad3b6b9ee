-- Takes the next document from the group with the fewest characters so far, until $max_characters is reached. Groups
-- therefore get equal shares, and the remainder of a small group's share goes to the others.
WITH sources AS (
    SELECT unnest($sources) AS source, unnest($group_indices) AS group_index
), distinct_documents AS (
    SELECT DISTINCT ON (text_hash)
        md5(text) AS text_hash, group_index, filename, version,
        least(characters, $max_document_characters) AS character_count
    FROM {documents} JOIN sources USING (source)
    WHERE regexp_matches(text, '\S') AND coalesce(language, 'en') = 'en'
    ORDER BY text_hash, group_index
), ordered AS (
    SELECT *, sum(character_count) OVER (PARTITION BY group_index ORDER BY text_hash) - character_count AS group_offset
    FROM distinct_documents
), sampled AS (
    FROM ordered
    QUALIFY sum(character_count) OVER (ORDER BY group_offset, text_hash) - character_count < $max_characters
)
-- The additional character shows that a text exceeds the limit.
SELECT group_index, left(text, $max_document_characters + 1)
FROM {documents} JOIN sampled USING (filename, version)
ORDER BY group_offset, text_hash
