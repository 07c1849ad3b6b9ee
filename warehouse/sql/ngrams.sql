-- Equation 8 of Shvets and Wanner: each angle in degrees, from the steeper of the two sources' slopes.
SELECT
    pattern,
    ngram,
    frequency,
    degrees(atan(greatest(slope1 * {unit:e}, reference_slope1 * {reference_unit:e}))) AS alpha1,
    degrees(atan(greatest(slope2 * {unit:e}, reference_slope2 * {reference_unit:e}))) AS alpha2,
    slope1,
    slope2,
    reference_frequency,
    reference_slope1,
    reference_slope2
FROM {source}
