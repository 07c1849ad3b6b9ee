-- The $count best distinct sentences of each concept.
INSERT INTO best_sentences
SELECT
    key, row_number() OVER (PARTITION BY key ORDER BY sentence_score DESC, doc_id, start_char) AS sentence_rank,
    sentence, sentence_type, doc_id, before, surface, after
FROM (
    SELECT *, regexp_replace(before || surface || after, '\s+', ' ', 'g') AS sentence
    FROM (FROM ({sentences}) QUALIFY row_number() OVER (PARTITION BY key ORDER BY sentence_score DESC, doc_id, start_char) <= 4 * $count)
    QUALIFY row_number() OVER (PARTITION BY key, sentence ORDER BY sentence_score DESC, doc_id, start_char) = 1
)
QUALIFY sentence_rank <= $count
