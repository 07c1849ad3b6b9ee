-- The best `max_rank` keyphrases of each document, as parallel lists. A concept's score is the salience of its mentions
-- outside boilerplate, times its weight. Grouping by `doc_id` lets a filter on it reach the scans.
WITH keys AS MATERIALIZED (FROM {keyphrase_keys} AS keys),
boilerplate_salience AS (
    SELECT xor(version, key_hash) AS pair_hash, sum(salience) AS salience
    FROM {search_mentions} AS mention
    SEMI JOIN {boilerplate} AS boilerplate USING (passage)
    WHERE salience > 0
    GROUP BY pair_hash
),
candidates AS MATERIALIZED (
    SELECT
        doc_id, keyphrase_index, merge_index, key_salience - coalesce(repeated.salience, 0) AS content_salience,
        content_salience * coalesce(weight, 1) AS weighted_salience
    FROM {search_mentions} AS mention
    LEFT JOIN keys USING (key_hash)
    LEFT JOIN boilerplate_salience AS repeated ON pair_hash = xor(version, key_hash)
    -- `key_salience` is rounded to 11 bits.
    WHERE key_salience > 0 AND content_salience > key_salience / 2000 AND weight IS DISTINCT FROM 0
),
-- Each keyphrase is packed into one integer, because selecting the largest is then several times as fast as a window:
-- 31 bits of score, 8 of the inverted `keyphrase_index`, which breaks ties, and 24 of `merge_index`.
rankings AS (
    SELECT doc_id, max(
        ((score * 1e8)::BIGINT << 32) + ((255 - keyphrase_index)::BIGINT << 24) + merge_index, {max_rank}
    ) AS ranking
    FROM (
        SELECT doc_id, weighted_salience AS score, keyphrase_index, 0 AS merge_index FROM candidates WHERE merge_index IS NULL
        UNION ALL
        SELECT
            doc_id, sum(weighted_salience),
            arg_max(keyphrase_index, weighted_salience - keyphrase_index * 1e-12), merge_index
        FROM candidates
        WHERE merge_index IS NOT NULL
        GROUP BY doc_id, merge_index
    )
    GROUP BY doc_id
)
SELECT
    doc_id, [(packed >> 32) / 1e8 FOR packed IN ranking] AS scores,
    list_select(string_split(keyphrases, chr(30)), [255 - (packed >> 24 & 255) FOR packed IN ranking]) AS entries,
    list_select(concept_keys, [packed & 16777215 FOR packed IN ranking]) AS merged_keys
FROM rankings
JOIN (SELECT doc_id, keyphrases FROM {search_mentions} AS mention WHERE keyphrases IS NOT NULL) USING (doc_id),
    (
        SELECT coalesce(list(concept_key ORDER BY merge_index), []) AS concept_keys
        FROM (SELECT DISTINCT concept_key, merge_index FROM keys WHERE merge_index IS NOT NULL)
    )
