SELECT corpus, term, status, concept_key FROM {decisions}
