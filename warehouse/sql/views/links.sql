-- MediaWiki follows one redirect. A second is followed here, because dumps contain double redirects.
WITH targets AS (
    SELECT corpus, title, min(redirect) AS target FROM {wiki_documents} WHERE redirect IS NOT NULL GROUP BY corpus, title
)
SELECT link.corpus, doc_id, start_char, end_char, surface, coalesce(twice.target, once.target, link.target) AS target
FROM (SELECT corpus, doc_id, unnest(links, recursive := true) FROM {linking_pages}) AS link
LEFT JOIN targets AS once ON once.corpus = link.corpus AND once.title = link.target
LEFT JOIN targets AS twice ON twice.corpus = once.corpus AND twice.title = once.target
