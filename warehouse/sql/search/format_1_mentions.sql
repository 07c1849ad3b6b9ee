-- Release 0.1.0 stored no salience, so it is estimated here from a concept's frequency, length, score and position.
-- The other columns are those that `beam_jobs/jobs/search_columns.py` computes.
WITH mention AS (FROM {mentions} AS mention),
estimates AS (
    SELECT
        corpus, version, doc_id, key, min(start_char) AS first_char, count(*) AS mention_count,
        trim(regexp_replace(arg_min(surface, (is_abbreviation, start_char)), '[\s\pZ\pC]+', ' ', 'g')) AS text,
        count(*) ^ 0.75 * if(contains(key, ' '), 5, 1) * exp(max(score)) / (60 + first_char / 5) AS estimate
    FROM mention
    GROUP BY corpus, version, doc_id, key
),
candidates AS (
    SELECT
        *, estimate / max(estimate) OVER document AS total_salience,
        row_number() OVER (document ORDER BY estimate DESC, key)::INTEGER AS candidate_index
    FROM estimates
    WINDOW document AS (PARTITION BY corpus, version)
    QUALIFY candidate_index <= {max_rank}
)
SELECT
    corpus, version, mention.doc_id, passage, is_first_in_document, {key_hash} AS key_hash,
    coalesce(total_salience / mention_count, 0) AS salience,
    coalesce(total_salience * is_first_in_document::INTEGER, 0) AS key_salience,
    coalesce(candidate_index, 0) AS keyphrase_index
FROM mention
LEFT JOIN candidates USING (corpus, version, key)
UNION ALL BY NAME
SELECT corpus, version, doc_id, string_agg(text || chr(31) || key, chr(30) ORDER BY candidate_index) AS keyphrases
FROM candidates
GROUP BY corpus, version, doc_id
