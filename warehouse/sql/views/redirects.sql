SELECT corpus, title, min(redirect) AS target
FROM {wiki_documents}
WHERE redirect IS NOT NULL
GROUP BY corpus, title
