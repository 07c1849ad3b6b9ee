-- The fraction in equation 8 of Shvets and Wanner, (f(x + h) - f(x - h)) / 2h, in raw counts,
-- where f is a curve's frequencies in ascending order.
CREATE OR REPLACE TEMP TABLE curve_slopes AS
WITH points AS (
    SELECT unnest([curve1, curve2]) AS curve, frequency FROM ngram_counts
),
-- Equal frequencies form one level, which holds the positions from `first` to `last`.
levels AS (
    SELECT
        curve,
        frequency,
        (sum(count(*)) OVER (PARTITION BY curve ORDER BY frequency))::BIGINT - 1 AS last,
        last - count(*) + 1 AS first,
        (sum(count(*)) OVER (PARTITION BY curve))::BIGINT - 1 AS curve_end
    FROM points
    GROUP BY curve, frequency
),
-- A level is measured at its midpoint, so the result is independent of row order. Near either end of the curve
-- h shrinks to fit, and at the end itself the difference is one-sided.
steps AS (
    SELECT
        *,
        (first + last) // 2 AS x,
        greatest(least(50, x, curve_end - x), 1) AS h,
        greatest(x - h, 0) AS left_index,
        least(x + h, curve_end) AS right_index
    FROM levels
    WHERE curve_end > 0
)
SELECT
    curve,
    frequency,
    (
        last_value(frequency) OVER (
            PARTITION BY curve ORDER BY first RANGE BETWEEN CURRENT ROW AND (right_index - first) FOLLOWING
        )
        - first_value(frequency) OVER (
            PARTITION BY curve ORDER BY last RANGE BETWEEN (last - left_index) PRECEDING AND CURRENT ROW
        )
    ) / (right_index - left_index) AS slope
FROM steps
