SELECT
    concept, round(score, 3) + 0 AS score, mention_count, document_count, identifier, variants, type, status,
    sentence, sentence_type, doc_id, key
FROM ranked_terms
LEFT JOIN best_sentences USING (key)
ORDER BY ranked_terms.score DESC, mention_count DESC, key
