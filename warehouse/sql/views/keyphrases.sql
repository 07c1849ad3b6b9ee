SELECT
    {corpus} AS corpus, doc_id, rank, fields[1] AS keyphrase, coalesce(merged_key, fields[-1]) AS concept_key,
    least(round(score, 3), 1) AS score
FROM (
    SELECT
        doc_id, generate_subscripts(scores, 1) AS rank, unnest(scores) AS score, unnest(merged_keys) AS merged_key,
        string_split(unnest(entries), chr(31)) AS fields
    FROM {keyphrase_lists} AS lists
)
