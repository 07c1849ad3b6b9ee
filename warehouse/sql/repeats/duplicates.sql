-- A duplicate has 80% of its mentions, boilerplate aside, in passages that belong to one other document.
-- A shared passage belongs to the longest document that contains it.
WITH marked AS (SELECT *, passage IN (FROM {boilerplate}) AS is_boilerplate FROM shared_passages),
owners AS (
    SELECT passage, max((total_mentions, version))[2] AS original_version
    FROM marked
    WHERE NOT is_boilerplate
    GROUP BY passage
),
contents AS (
    SELECT version, any_value(total_mentions) - sum(mention_count * is_boilerplate::INTEGER) AS content_mentions
    FROM marked
    GROUP BY version
)
SELECT version, original_version
FROM shared_passages
JOIN owners USING (passage)
JOIN contents USING (version)
WHERE version <> original_version
GROUP BY version, original_version, content_mentions
HAVING sum(mention_count) >= 0.8 * content_mentions
