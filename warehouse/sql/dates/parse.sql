-- Adds `date` and `is_ambiguous` to the rows of `written_dates`, whose column `written` holds a date as a user wrote it.
-- A time and its zone are ignored. `date_order` is 'day-first', 'month-first', or NULL to infer it from all rows.
WITH texts AS MATERIALIZED (FROM {written_dates} AS written_date),
simplified AS (
    SELECT
        written,
        -- ISO dates skip the expensive replacements.
        CASE WHEN regexp_matches(written, '^\d{{4}}-\d\d-\d\d') THEN written[:10] ELSE trim(regexp_replace(
            regexp_replace(
                regexp_replace(
                    -- Whatever follows a complete date and starts with a time is dropped, such as any zone's name.
                    regexp_replace(
                        lower(written),
                        '^(?:(\d{{4}}):(\d\d):(\d\d) |(\d{{8}})[t_ ]\d{{4}}|(.*[a-z/., -]\d{{4}})[\s:,]+(?:at )?\d\d?[:.h]\d\d).*',
                        '\1 \2 \3\4\5'
                    ),
                    't?(\d\d?:\d\d(:\d\d([.,]\d+)?)?|\b\d\d?\s*[ap]m)\s*([ap]\.?m\b\.?)?\s*((z|utc|gmt|[a-z][a-z]?[sde]t)\b)?\s*([+-]\d\d:?(\d\d)?\b)?',
                    ' ', 'g'
                ),
                '(\d)(st\b|nd\b|rd\b|th\b|\.0+$)|\b(mon|tue|wed|thu|fri|sat|sun|of\b|at\b|the\b)[a-z]*|\(.*\)', '\1 ', 'g'
            ),
            '[^a-z0-9]+', ' ', 'g'
        )) END AS simple
    FROM (SELECT DISTINCT written FROM texts WHERE length(written) <= 80)
),
fields AS (
    SELECT
        written, simple,
        regexp_extract(simple, '^(\d\d?) (\d\d?) (\d\d|\d{{4}})$', ['first', 'second', 'year']) AS numbers,
        TRY_CAST(numbers['first'] AS INTEGER) AS first_number,
        TRY_CAST(numbers['second'] AS INTEGER) AS second_number
    FROM simplified
),
-- A number above 12 is a day. An order is inferred if nine in ten of such dates agree, or if all dates are like 5.3.2024.
evidence AS (
    SELECT
        count(*) FILTER (first_number > 12) AS day_first_count,
        count(*) FILTER (second_number > 12) AS month_first_count,
        CASE
            WHEN day_first_count > 9 * month_first_count THEN 'day-first'
            WHEN month_first_count > 9 * day_first_count THEN 'month-first'
            WHEN day_first_count = 0 AND bool_and(regexp_matches(written, '\d\. ?\d\d?\. ?\d')) THEN 'day-first'
        END AS evident_order
    FROM fields
    WHERE first_number IS NOT NULL
),
parsed AS (
    SELECT
        written,
        coalesce(
            inferred_order IS NULL AND first_number <> second_number AND greatest(first_number, second_number) <= 12,
            false
        ) AS is_ambiguous,
        (CASE
            WHEN contains(simple, '-') THEN TRY_CAST(simple AS TIMESTAMP)
            WHEN first_number > 12 OR (second_number <= 12 AND inferred_order = 'day-first')
                THEN try_strptime(simple, ['%d %m %y', '%d %m %Y'])
            WHEN first_number IS NOT NULL THEN try_strptime(simple, ['%m %d %y', '%m %d %Y'])
            WHEN regexp_matches(simple, '^[12]\d{{3}}$') THEN try_strptime(simple, '%Y')
            WHEN regexp_matches(simple, '^(19|20)\d{{4}}$') THEN try_strptime(simple, '%Y%m')
            WHEN regexp_matches(simple, '^(19|20)\d{{6}}(\d{{4}}|\d{{6}})?$') THEN try_strptime(simple[:8], '%Y%m%d')
            -- A spreadsheet's serial number, and Unix time in seconds or a smaller unit.
            WHEN regexp_matches(simple, '^[2-6]\d{{4}}( \d+)?$') THEN TIMESTAMP '1899-12-30' + to_days(simple[:5]::INTEGER)
            WHEN regexp_matches(simple, '^\d{{9,10}}(\d{{3}}){{0,3}}( \d+)?$') THEN make_timestamp(
                regexp_extract(simple, '^(\d{{9,10}})(\d{{3}}){{0,3}}( |$)', 1)::BIGINT * 1000000
            )
            WHEN regexp_matches(simple, '^(\d{{4}} ?q[1-4]|q[1-4] \d{{4}})$') THEN make_date(
                regexp_extract(simple, '\d{{4}}')::INTEGER, 3 * regexp_extract(simple, 'q(\d)', 1)::INTEGER - 2, 1
            )
            WHEN regexp_matches(simple, '^\d{{4}} ?w\d\d$') THEN try_strptime(replace(simple, ' ', ''), '%Gw%V')
            -- "Mar 25" is a day without a year, whereas spreadsheets write March 2025 as "Mar-25".
            WHEN regexp_matches(simple, '^[a-z]+ ?\d\d?$') AND NOT regexp_matches(written, '[-/''’]\d\d$') THEN NULL
            ELSE try_strptime(
                trim(regexp_replace(
                    regexp_replace(simple, '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*', ' \1 '),
                    ' +', ' ', 'g'
                )),
                [
                    '%d %b %y', '%d %b %Y', '%b %d %y', '%b %d %Y', '%b %y', '%b %Y',
                    '%m %Y', '%Y %m %d', '%Y %b %d', '%Y %m', '%Y %b'
                ]
            )
        END)::DATE AS any_date
    FROM fields, (
        SELECT CASE
            WHEN date_order NOT IN ('day-first', 'month-first')
                THEN error('The date order must be day-first or month-first, got ' || date_order || '.')
            ELSE coalesce(date_order, evident_order)
        END AS inferred_order
        FROM evidence
    )
)
-- Placeholders such as 0001-01-01 and 9999-12-31 are not dates.
SELECT
    texts.*, if(year(any_date) BETWEEN 1000 AND 2199, any_date, NULL) AS date,
    coalesce(is_ambiguous, false) AS is_ambiguous
FROM texts
LEFT JOIN parsed USING (written)
