-- The log-odds that a concept is a term, with the adjustment learned from the corpus's review decisions.
-- The weights predict term lists that include every named entity. People, organizations and locations would head the
-- ranking, so the part of their log-odds above 0.5 is reduced. Their order among themselves is unchanged.
-- A rare concept's score is its log-probability, which is negative even when rounded. So a list that ends at a score
-- of 0 or more is complete without the features of the rare concepts.
SELECT key, mention_count, if(is_frequent, reduced, -0.001 - ln(1 + exp(-reduced))) AS score
FROM (
    SELECT *, adjusted - 0.9 * (person + organization + location) * greatest(adjusted - 0.5, 0) AS reduced
    FROM (
        SELECT *, log_odds + coalesce(adjustment, 0) AS adjusted
        FROM ({features}) AS features
        LEFT JOIN {outcomes} AS outcomes USING (key)
    )
)
