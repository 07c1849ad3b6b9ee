-- The first day of each period of $unit from $first_date to $last_date.
SELECT DISTINCT date_trunc($unit, day)::DATE
FROM generate_series($first_date::TIMESTAMP, $last_date::TIMESTAMP, INTERVAL 1 DAY) AS days (day)
ORDER BY 1
