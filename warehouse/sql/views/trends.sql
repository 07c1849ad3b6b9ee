-- The concepts whose share of the documents differs significantly between a period and the six before it.
WITH dated AS MATERIALIZED (
    SELECT
        version,
        CASE
            WHEN period NOT IN ('day', 'week', 'month', 'quarter', 'year')
                THEN error('period must be day, week, month, quarter or year, got ' || period || '.')
            WHEN is_ambiguous AND period <> 'year' THEN error(
                'Day and month are ambiguous in ' || written || '. Pass date_order := ''day-first'' or ''month-first''.'
            )
            ELSE date_trunc(period, date)::DATE
        END AS period_start
    FROM {document_dates} AS dates
    ANTI JOIN {duplicates} AS duplicates USING (version)
    WHERE date IS NOT NULL
),
periods AS MATERIALIZED (
    SELECT
        period_start, row_number() OVER (ORDER BY period_start)::INTEGER AS period_index, count(*) AS period_size,
        sum(count(*)) OVER (ORDER BY period_start ROWS BETWEEN 6 PRECEDING AND 1 PRECEDING)::BIGINT AS baseline_size
    FROM dated
    GROUP BY period_start
),
min_document_count AS (SELECT 3::BIGINT),
tested AS MATERIALIZED (
    SELECT row_number() OVER ()::INTEGER AS concept_index, *, {key_hash} AS key_hash
    FROM (
        SELECT key, concept, type, entity, identifier
        FROM {frequent_concepts} AS grouped
        WHERE document_count >= 3 AND (concept_type IS NULL OR lower(type) = lower(concept_type))
            AND key NOT IN (SELECT key FROM {outcomes} AS outcome WHERE status = 'rejected')
        ORDER BY document_count DESC, key
        LIMIT 30000
    )
),
tested_keys AS MATERIALIZED (
    SELECT key_hash, concept_index FROM tested
    UNION ALL
    SELECT alias_hash, concept_index FROM {aliases} AS aliases JOIN tested ON concept_hash = key_hash
),
indexed AS MATERIALIZED (SELECT version, period_index FROM dated JOIN periods USING (period_start)),
-- First mentions are summed, which is much faster than counting distinct documents. A document is then subtracted if it
-- has the concept only in boilerplate, and for each further key of the concept that it has.
increments AS (
    SELECT version, concept_index, 1 AS increment, key_salience::FLOAT AS salience
    FROM {search_mentions} AS mention
    -- In effect an inner join, whose size the planner would underestimate, and so build the next hash table from it.
    LEFT JOIN tested_keys ON mention.key_hash = tested_keys.key_hash
    WHERE is_first_in_document AND coalesce(tested_keys.key_hash, -1) = mention.key_hash
    UNION ALL
    SELECT unnest(repeated_versions), concept_index, -1, 0 FROM {discounts} AS discounts JOIN tested USING (key)
    UNION ALL
    SELECT version, concept_index, -1, 0
    FROM (
        SELECT unnest(redundant_firsts, recursive := true) FROM {concepts} AS grouped WHERE redundant_firsts IS NOT NULL
    )
    JOIN tested_keys ON key_hash = {key_hash}
),
counts AS (
    SELECT cell >> 24 AS concept_index, cell & 16777215 AS period_index, document_count, salience
    FROM (
        SELECT
            (concept_index::BIGINT << 24) + period_index AS cell, sum(increment)::BIGINT AS document_count,
            sum(salience) AS salience
        FROM increments
        JOIN indexed USING (version)
        GROUP BY cell
        HAVING document_count > 0
    )
),
-- Each concept has a sorted list of integers, whose shifted copies are several times as fast as a window.
-- An element holds 23 bits of `period_index`, 28 of `document_count`, and 12 of the mean salience.
series AS (
    SELECT
        concept_index, least(sum(salience) / sum(document_count), 1) AS concept_salience,
        list_sort(list(
            (period_index << 40) + (document_count << 12) + (least(salience / document_count, 1) * 4095)::BIGINT
        )) AS elements
    FROM counts
    GROUP BY concept_index
),
shifted AS (
    SELECT
        concept_index, concept_salience, unnest(elements) AS element, unnest(elements[2:]) AS next_element,
        unnest(padded[6:-2]) AS lag_1, unnest(padded[5:-3]) AS lag_2, unnest(padded[4:-4]) AS lag_3,
        unnest(padded[3:-5]) AS lag_4, unnest(padded[2:-6]) AS lag_5, unnest(padded[1:-7]) AS lag_6
    FROM (SELECT *, [0, 0, 0, 0, 0, 0] || elements AS padded FROM series)
),
-- A concept is also tested in the first period from which it is absent.
compared AS MATERIALIZED (
    SELECT
        concept_index, concept_salience, (element & 4095) / 4095 AS period_salience,
        (element >> 40) + step AS period_index, (1 - step) * (element & count_mask) >> 12 AS document_count,
        (
            step * (element & count_mask)
            + (lag_1 >= min_element)::BIGINT * (lag_1 & count_mask) + (lag_2 >= min_element)::BIGINT * (lag_2 & count_mask)
            + (lag_3 >= min_element)::BIGINT * (lag_3 & count_mask) + (lag_4 >= min_element)::BIGINT * (lag_4 & count_mask)
            + (lag_5 >= min_element)::BIGINT * (lag_5 & count_mask) + (lag_6 >= min_element)::BIGINT * (lag_6 & count_mask)
        ) >> 12 AS baseline_count
    FROM (
        SELECT
            *, greatest((element >> 40) + step - 6, 0) << 40 AS min_element, (1::BIGINT << 40) - 4096 AS count_mask
        FROM shifted, (VALUES (0::BIGINT), (1)) AS steps(step)
        WHERE step = 0 OR coalesce(next_element, 0) >> 40 <> (element >> 40) + 1
    )
),
-- Materializing keeps the planner from copying the expressions of one stage into the filter of the next.
tests AS MATERIALIZED (FROM compared WHERE document_count + baseline_count >= 3),
test_counts AS (SELECT period_index, count(*) AS test_count FROM tests GROUP BY period_index),
shares AS MATERIALIZED (
    SELECT
        *, document_count / period_size AS share, baseline_count / baseline_size AS baseline_share,
        (document_count + baseline_count) / (period_size + baseline_size) AS pooled_share
    FROM tests
    JOIN periods USING (period_index)
    WHERE baseline_size > 0
),
-- Dunning's log-likelihood ratio G² of the 2 × 2 table.
statistics AS MATERIALIZED (
    SELECT
        *,
        greatest(0, 2 * (
            if(share > 0, document_count * ln(share / pooled_share), 0)
            + if(share < 1, (period_size - document_count) * ln((1 - share) / (1 - pooled_share)), 0)
            + if(baseline_share > 0, baseline_count * ln(baseline_share / pooled_share), 0)
            + if(baseline_share < 1, (baseline_size - baseline_count) * ln((1 - baseline_share) / (1 - pooled_share)), 0)
        )) AS g2
    FROM shares
    -- G² is at most twice Pearson's statistic, which needs no logarithms.
    WHERE (share - baseline_share) * (share - baseline_share) * period_size * baseline_size
        > 1.92 * pooled_share * (1 - pooled_share) * (period_size + baseline_size)
),
-- `p_value` is a close upper bound of the chi-squared p-value.
ordered AS (
    SELECT
        *, 2 * exp(-g2 / 2) / (sqrt(pi() * g2 / 2) + sqrt(pi() * g2 / 2 + 4)) AS p_value,
        count(*) OVER (PARTITION BY period_index ORDER BY g2 DESC) AS test_rank
    FROM statistics
    WHERE g2 > 3.84
),
-- Benjamini and Hochberg's procedure, for a false discovery rate of 5% in each period.
significant AS (
    FROM ordered
    JOIN test_counts USING (period_index)
    QUALIFY bool_or(p_value <= 0.05 * test_rank / test_count) OVER (PARTITION BY period_index ORDER BY g2)
),
-- The score favours topics: concepts that their documents are about, that Wikipedia links, and that are not generic.
scored AS (
    SELECT
        significant.*, key, concept, type, if(share > baseline_share, 'rising', 'falling') AS direction,
        g2 * pow(0.01 + if(share > baseline_share, period_salience, concept_salience), 0.25) * CASE
            -- A demonym, such as "Kuwaiti", repeats the trend of its country.
            WHEN type IN ('name', 'location') AND concept <> entity AND regexp_matches(concept, '(an|ese|ish|ch|i)$')
                THEN 0.3
            WHEN coalesce(type, 'term') <> 'term' OR identifier IS NOT NULL THEN 1
            WHEN frequency >= 1000 AND NOT contains(key, ' ') THEN 0.5
            WHEN links > 0 OR entity IS NOT NULL THEN 1
            ELSE 0.5
        END AS score
    FROM significant
    JOIN tested USING (concept_index)
    LEFT JOIN {general_english} AS reference USING (key)
)
SELECT
    {corpus} AS corpus,
    CASE period
        WHEN 'quarter' THEN year(period_start) || '-Q' || quarter(period_start)
        WHEN 'week' THEN strftime(period_start, '%G-W%V')
        ELSE strftime(period_start, '%Y-%m-%d')[:CASE period WHEN 'year' THEN 4 WHEN 'month' THEN 7 ELSE 10 END]
    END AS period,
    direction, row_number() OVER (PARTITION BY period_index, direction ORDER BY score DESC, key) AS rank,
    concept, type, document_count, round(share, 4) AS share, round(baseline_share, 4) AS baseline_share,
    printf('%.1e', p_value)::DOUBLE AS p_value, round(score, 1) AS score, key AS concept_key
FROM scored
