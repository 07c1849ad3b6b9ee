-- The inputs of termhood, and of the model that `review` fits: one row for each concept.
WITH candidates AS NOT MATERIALIZED (
    SELECT
        *,
        coalesce(surface_key, key) AS words_key,
        contains(words_key, ' ') AS is_phrase,
        coalesce(type, 'term') IN ('person', 'organization', 'location', 'event', 'work', 'product', 'name') AS is_name,
        lower(split_part(words_key, ' ', 1)) AS first_word,
        lower(split_part(words_key, ' ', -1)) AS head_word
    FROM {candidates}
),
-- Rare concepts are omitted, which bounds the size of this table.
corpus_words AS (
    SELECT word, count(*) AS concept_count, sum(mention_count / total_mentions) AS mention_share
    FROM (
        SELECT unnest(list_distinct(string_split(lower(coalesce(surface_key, key)), ' '))) AS word, mention_count, total_mentions
        FROM {candidates}
        WHERE mention_count >= {min_share} * total_mentions
    )
    GROUP BY word
),
words AS MATERIALIZED (
    SELECT
        word,
        ln(concept_count) AS productivity,
        ln(1 + 1e6 * mention_share / (30 + coalesce(frequency, 0))) AS specificity,
        ln(1 + 100 * coalesce(links, 0) / (30 + coalesce(frequency, 0))) AS link_rate
    FROM corpus_words
    LEFT JOIN {reference} AS reference ON key = word
)
SELECT
    key,
    mention_count,
    mention_count >= {min_share} * total_mentions AS is_frequent,
    ln(mention_count) AS log_mentions,
    ln(document_count) AS log_documents,
    ln(1 + container_count) AS log_containers,
    -- Near 1 for a fragment that occurs only inside one longer concept.
    least(container_mentions / greatest(container_count, 1) / mention_count, 1) AS container_share,
    best_score AS model_score,
    ln((0.004 + least(greatest(best_score, 0), 1)) / (1.004 - least(greatest(best_score, 0), 1))) AS model_log_odds,
    ln(1 + coalesce(frequency, 0) / 30) AS log_general_frequency,
    ln(1 + coalesce(links, 0)) AS log_general_links,
    is_phrase::INTEGER AS phrase,
    if(is_phrase, log_mentions, 0) AS phrase_log_mentions,
    -- A number, code or symbol, unless the user has listed it under an identifier.
    (
        identifier IS NULL
        AND (length(concept) < 3 OR regexp_matches(concept, '^\PL+( |$)| (\pN|\PL+( |$))|[^\pL\pM\pN ''’‐‑–-]'))
    )::INTEGER AS code,
    -- Abbreviations are the last variants.
    if(len(variants) > 1, 2 * strlen(variants[-1]) < strlen(concept), false)::INTEGER AS abbreviated,
    is_name::INTEGER AS proper_name,
    if(is_name, log_mentions, 0) AS name_log_mentions,
    if(is_name, log_general_links, 0) AS name_log_general_links,
    (type IS NOT DISTINCT FROM 'person')::INTEGER AS person,
    (type IS NOT DISTINCT FROM 'organization')::INTEGER AS organization,
    (type IS NOT DISTINCT FROM 'location')::INTEGER AS location,
    (type IS NOT DISTINCT FROM 'name')::INTEGER AS other_name,
    (is_name = (unicode(concept) NOT BETWEEN 65 AND 90))::INTEGER AS case_contradicts_type,
    if(is_name, 0, coalesce(head.specificity, 0)) AS head_specificity,
    if(is_name, 0, coalesce(head.link_rate, 0)) AS head_link_rate,
    if(is_name, 0, least(coalesce(head.productivity, 0), coalesce(modifier.productivity, 0))) AS min_productivity,
    if(is_name OR NOT is_phrase, 0, coalesce(modifier.specificity, 0)) AS modifier_specificity
FROM candidates
LEFT JOIN (SELECT key AS words_key, frequency, links FROM {reference}) AS reference USING (words_key)
LEFT JOIN words AS head ON head.word = head_word
LEFT JOIN words AS modifier ON modifier.word = first_word
