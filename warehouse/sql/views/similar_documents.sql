-- The documents most similar to `document_id`. A cheap score selects 150 candidates, which are then compared with
-- each other. docs/search.md describes the method.
WITH mention AS NOT MATERIALIZED (
    SELECT version, passage, key_hash, salience FROM {search_mentions} AS mention
),
aliases AS MATERIALIZED (SELECT alias_hash, concept_hash FROM {aliases} AS aliases),
document AS MATERIALIZED (
    SELECT version, doc_id, title, characters, coalesce(original_version, version) AS original_version
    FROM {documents} AS document
    LEFT JOIN {duplicates} AS duplicates USING (version)
    WHERE redirect IS NULL
),
sought AS MATERIALIZED (FROM document WHERE doc_id = document_id),
-- In a large corpus, the concepts of a single document only add work.
min_document_count AS (SELECT if(sum(characters) < 2e7, 1, 2)::BIGINT FROM document),
weighted AS MATERIALIZED (
    SELECT
        {key_hash} AS key_hash, concept, coalesce(surface_key, key) AS words,
        ln((total + 1) / (document_count + 0.5)) AS idf, document_count, total
    FROM {frequent_concepts} AS grouped, (SELECT count_if(version = original_version) AS total FROM document) AS totals
    WHERE key NOT IN (SELECT key FROM {outcomes} AS outcome WHERE status = 'rejected')
),
sought_concepts AS MATERIALIZED (
    SELECT weighted.key_hash, sqrt(count(*)) * idf * idf AS weight
    FROM (FROM mention WHERE version = (SELECT version FROM sought)) AS mention
    ANTI JOIN {boilerplate} AS boilerplate USING (passage)
    LEFT JOIN aliases ON mention.key_hash = alias_hash
    JOIN weighted ON weighted.key_hash = coalesce(concept_hash, mention.key_hash)
    WHERE document_count < greatest(total / 10, 10000)
    GROUP BY weighted.key_hash, idf
),
-- The aliases are applied to the sought concepts, which is much cheaper than to all mentions.
sought_keys AS MATERIALIZED (
    SELECT key_hash, key_hash AS concept_hash, weight FROM sought_concepts
    UNION ALL
    SELECT alias_hash, concept_hash, weight FROM sought_concepts JOIN aliases ON key_hash = concept_hash
),
matching_mentions AS MATERIALIZED (
    SELECT version, passage, concept_hash, weight FROM mention JOIN sought_keys USING (key_hash)
),
matches AS (
    SELECT version, sum(weight * sqrt(mention_count)) AS overlap
    FROM (
        SELECT version, weight, count(*) AS mention_count
        FROM matching_mentions
        ANTI JOIN {boilerplate} AS boilerplate USING (passage)
        GROUP BY version, concept_hash, weight
    )
    GROUP BY version
),
-- Duplicates of other documents are left out, so that they do not fill the list. Candidate 1 is the sought document.
pool AS MATERIALIZED (
    SELECT
        document.*, document.original_version = sought.original_version AS is_copy,
        row_number() OVER (
            ORDER BY document.version <> sought.version, overlap / sqrt(document.characters) DESC, document.doc_id
        )::INTEGER AS candidate
    FROM matches JOIN document USING (version), sought
    WHERE document.original_version IN (document.version, sought.original_version)
    QUALIFY candidate <= 150
),
pool_mentions AS MATERIALIZED (SELECT candidate, passage, key_hash, salience FROM mention JOIN pool USING (version)),
pool_concepts AS MATERIALIZED (
    SELECT candidate, key_hash, concept, words, idf, document_count, mention_count, salience
    FROM (
        SELECT candidate, coalesce(concept_hash, key_hash) AS key_hash, count(*) AS mention_count, sum(salience) AS salience
        FROM pool_mentions
        ANTI JOIN {boilerplate} AS boilerplate USING (passage)
        LEFT JOIN aliases ON key_hash = alias_hash
        GROUP BY ALL
    ) AS counts
    JOIN weighted USING (key_hash)
    QUALIFY row_number() OVER (PARTITION BY candidate ORDER BY mention_count * idf DESC, key_hash) <= 1000
),
-- Each document has two vectors: of concepts, and of their words, which match "pod eviction" with "node eviction".
features AS (
    SELECT candidate, false AS is_word, hash(key_hash) AS feature, sqrt(mention_count) * idf AS value
    FROM pool_concepts
    WHERE document_count > 1
    UNION ALL
    SELECT candidate, true, hash(word, 0), sqrt(sum((mention_count + 10 * salience) * idf))
    FROM (SELECT *, unnest(string_split(lower(words), ' ')) AS word FROM pool_concepts)
    GROUP BY candidate, word
),
normalized AS MATERIALIZED (
    SELECT candidate, feature, value / sqrt(2 * sum(value * value) OVER (PARTITION BY candidate, is_word)) AS value
    FROM features
),
cosines AS MATERIALIZED (
    SELECT first.candidate AS source, second.candidate AS target, sum(first.value * second.value) AS cosine
    FROM normalized AS first
    JOIN normalized AS second USING (feature)
    GROUP BY ALL
),
-- Each document is replaced by the weighted sum of itself and its ten nearest neighbours.
neighbours AS MATERIALIZED (
    SELECT source AS candidate, target AS neighbour, if(source = target, 1, 2 * cosine) AS weight
    FROM cosines
    QUALIFY row_number() OVER (PARTITION BY source ORDER BY source <> target, round(cosine, 9) DESC, target) <= 11
),
projections AS MATERIALIZED (
    SELECT candidate, target AS neighbour, sum(weight * cosine) AS projection
    FROM neighbours
    JOIN cosines ON source = neighbour
    GROUP BY candidate, target
),
products AS MATERIALIZED (
    SELECT
        neighbours.candidate,
        sum(weight * projection) FILTER (projections.candidate = 1) AS product,
        sum(weight * projection) FILTER (projections.candidate = neighbours.candidate) AS squared_norm
    FROM neighbours
    JOIN projections USING (neighbour)
    WHERE projections.candidate IN (1, neighbours.candidate)
    GROUP BY neighbours.candidate
),
shared AS (
    SELECT
        other.candidate,
        list(concept ORDER BY sqrt(own.mention_count * other.mention_count) * other.idf ^ 2 DESC, concept)[:10] AS concepts
    FROM pool_concepts AS other
    JOIN (SELECT key_hash, mention_count FROM pool_concepts WHERE candidate = 1) AS own USING (key_hash)
    GROUP BY other.candidate
)
SELECT
    {corpus} AS corpus, row_number() OVER (ORDER BY is_copy DESC, similarity DESC, doc_id) AS rank, doc_id, title,
    round(similarity, 3) AS score, concepts AS shared_concepts
FROM (
    SELECT
        candidate,
        round(
            product / sqrt(squared_norm * (SELECT squared_norm FROM products WHERE candidate = 1)) * cosine ^ 0.1, 9
        ) AS similarity
    FROM products
    JOIN cosines ON source = 1 AND target = candidate
) AS scored
JOIN pool USING (candidate)
JOIN shared USING (candidate)
WHERE candidate > 1
