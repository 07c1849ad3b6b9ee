-- The number of documents in each period that mention each concept of the page. A NULL concept stands for any.
WITH document_periods AS MATERIALIZED (
    SELECT version, date_trunc($unit, date)::DATE AS period
    FROM report_dates
    WHERE date BETWEEN $first_date AND $last_date
)
SELECT concept_index, period, count(DISTINCT version)
FROM {counted_mentions} AS mention
JOIN report_concepts USING (key)
JOIN document_periods USING (version)
GROUP BY ALL
UNION ALL
SELECT NULL, period, count(*) FROM document_periods GROUP BY period
