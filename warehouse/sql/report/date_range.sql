-- The first and last date. The outer 0.2% at each end count only if they lie within the span of the others from it,
-- because a few wrong dates, such as 1970-01-01, would compress the time axis.
WITH bulk AS (SELECT quantile_disc(date, 0.002) AS low, quantile_disc(date, 0.998) AS high FROM report_dates)
SELECT min(date), max(date)
FROM report_dates, bulk
WHERE date BETWEEN low - (high - low)::INTEGER AND high + (high - low)::INTEGER
