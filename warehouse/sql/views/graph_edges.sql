SELECT {corpus} AS corpus, source_key AS source, target_key AS target, weight, document_count, doc_ids
FROM {associations} AS edge
