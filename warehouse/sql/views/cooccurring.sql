-- The concepts that share documents with a term, without boilerplate and duplicates.
WITH grouped AS NOT MATERIALIZED (FROM {concepts}),
sought AS MATERIALIZED (FROM {sought}),
anchors AS MATERIALIZED (SELECT DISTINCT corpus, version FROM {sought_mentions}),
shared AS (
    SELECT corpus, key, count(DISTINCT version) AS shared_documents FROM {neighbouring_mentions} GROUP BY corpus, key
)
SELECT
    corpus, concept, shared_documents,
    round(2 * shared_documents / (document_count - coalesce(repeated_documents, 0) + term_documents), 4) AS dice
FROM shared
JOIN grouped USING (corpus, key)
LEFT JOIN {discounts} AS discounts USING (corpus, key)
JOIN (SELECT corpus, count(*) AS term_documents FROM anchors GROUP BY corpus) AS totals USING (corpus)
ANTI JOIN sought USING (corpus, key)
