SELECT corpus, doc_id, title, text, metadata::JSON AS metadata, source, split, language
FROM {documents}
WHERE redirect IS NULL
