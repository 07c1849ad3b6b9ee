SELECT corpus, source, line, doc_id, reason
FROM {rejects}
