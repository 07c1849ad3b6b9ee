SELECT corpus, doc_id, start_char, end_char, labeller
FROM {labels}
