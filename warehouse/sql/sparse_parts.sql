-- The document parts to rewrite, by descending share of retired text, until the rest has little enough of it.
-- Each row counts as 100 more characters, for its id and metadata.
WITH sizes AS (
    SELECT
        filename, sum(characters + 100) AS total_size,
        coalesce(sum(characters + 100) FILTER (version IN (FROM {retired})), 0) AS retired_size
    FROM {documents}
    GROUP BY filename
)
SELECT filename
FROM sizes
QUALIFY sum(retired_size) OVER (ORDER BY retired_size / total_size, filename)
    > greatest({max_fraction} * sum(total_size - retired_size) OVER (), {min_characters})
