-- The strongest associations among `selected_nodes`, which has the columns `key` and `document_count`.
-- Two concepts co-occur in a document if they share a sentence, or are both among its ten most salient nodes.
WITH node AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY key)::INTEGER AS node, key, document_count FROM {selected_nodes} AS selected
),
spans AS MATERIALIZED (
    SELECT version, passage, node, start_char, end_char, salience
    FROM {counted_mentions} AS mention
    JOIN node USING (key)
),
-- The character bucket bounds the number of pairs in a passage without sentence punctuation.
sentence_nodes AS MATERIALIZED (
    SELECT version, hash(version, passage, start_char // 2000) AS sentence, node, start_char, end_char FROM spans
),
salient_nodes AS MATERIALIZED (
    SELECT version, unnest(max_by(node, (salience, node), 10)) AS node
    FROM (SELECT version, node, sum(salience) AS salience FROM spans WHERE salience > 0 GROUP BY version, node)
    GROUP BY version
),
pairs AS MATERIALIZED (
    SELECT first.node AS source, second.node AS target, first.version
    FROM sentence_nodes AS first
    JOIN sentence_nodes AS second USING (sentence)
    -- A nested mention does not co-occur with the mention that contains it.
    WHERE first.node < second.node AND (first.end_char <= second.start_char OR second.end_char <= first.start_char)
    UNION
    SELECT first.node, second.node, version
    FROM salient_nodes AS first
    JOIN salient_nodes AS second USING (version)
    WHERE first.node < second.node
),
weighted AS MATERIALIZED (
    SELECT
        source, target, shared_documents, first.key AS source_key, second.key AS target_key,
        shared_documents / sqrt(first.document_count * second.document_count) AS weight
    FROM (SELECT source, target, count(*) AS shared_documents FROM pairs GROUP BY source, target) AS counts
    JOIN node AS first ON first.node = source
    JOIN node AS second ON second.node = target
),
ranked AS (
    SELECT
        source, target, shared_documents > 1 OR total < 20 AS is_supported,
        row_number() OVER (
            PARTITION BY node ORDER BY is_supported DESC, weight DESC, shared_documents DESC, source, target
        ) AS rank
    FROM (SELECT *, unnest([source, target]) AS node FROM weighted),
        (SELECT count(*) AS total FROM {counted_documents} AS document) AS totals
),
-- The limit of 40 keeps a frequent concept from becoming a hub. Every node keeps its strongest edge.
strongest AS (
    SELECT source, target
    FROM ranked
    GROUP BY source, target, is_supported
    HAVING min(rank) = 1 OR (is_supported AND min(rank) <= 8 AND max(rank) <= 40)
),
supported AS (
    SELECT source, target, min(doc_id, 10) AS doc_ids
    FROM pairs
    SEMI JOIN strongest USING (source, target)
    JOIN (SELECT version, doc_id FROM {documents} AS document) AS document USING (version)
    GROUP BY source, target
)
SELECT source_key, target_key, round(weight, 4) AS weight, shared_documents AS document_count, doc_ids
FROM weighted
JOIN supported USING (source, target)
