-- For each file in `undecided`: the fraction of the numbers up to its largest id that it uses, whether its ids start at
-- 0 or 1, whether they are plain integers, and the fraction of its rows that are stored unchanged.
WITH numbered AS (
    SELECT
        source, try_cast(regexp_extract(doc_id, '[0-9]+$') AS BIGINT) AS number,
        regexp_full_match(doc_id[length(prefix) + 1:], '[0-9]+') AS is_integer,
        version IN (SELECT version FROM live) AS is_stored
    FROM listing JOIN undecided USING (source)
    WHERE NOT is_derived_id(doc_id)
)
SELECT
    source, count(*), count(number) / greatest(max(number), 1), coalesce(min(number) <= 1, false),
    avg(is_integer::INT) >= 0.6, avg(is_stored::INT)
FROM numbered
GROUP BY source
