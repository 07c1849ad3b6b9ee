-- The sentences that mention a term.
SELECT
    {corpus} AS corpus, concept, regexp_replace(before || surface || after, '\s+', ' ', 'g') AS sentence, sentence_type,
    round(sentence_score, 3) AS score, doc_id, start_char, end_char
FROM ({sentences}) AS sentences
JOIN {concepts} AS grouped USING (key)
