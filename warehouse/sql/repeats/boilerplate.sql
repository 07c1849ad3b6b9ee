-- Boilerplate is a passage that is much more frequent than the main content of the documents that contain it.
-- That distinguishes a footer from the sentences of a story that was syndicated 50 times.
WITH cumulative AS (
    SELECT
        version, frequency, total_mentions,
        total_mentions - sum(mention_count) OVER (PARTITION BY version) AS unshared_mentions,
        unshared_mentions + sum(mention_count) OVER (PARTITION BY version ORDER BY frequency) AS rarer_mentions
    FROM shared_passages
),
-- The main content is a document's rarest passages, up to a tenth of its mentions or 20.
baselines AS (
    SELECT version, min(if(unshared_mentions >= least(total_mentions / 10, 20), 1, frequency)) AS baseline
    FROM cumulative
    WHERE rarer_mentions >= least(total_mentions / 10, 20)
    GROUP BY version
)
SELECT passage
FROM shared_passages
JOIN baselines USING (version)
WHERE frequency >= 3 * baseline
GROUP BY passage
-- A short passage, such as the heading "Persistent volumes", recurs by chance, and so needs more documents.
HAVING count(*) >= if(min(mention_count) > 2, 3, (SELECT least(greatest(count(*) / 2, 3), 10) FROM baselines))
UNION
-- Passage 0 stands for the labels of rows of figures.
SELECT passage FROM shared_passages WHERE passage = 0
