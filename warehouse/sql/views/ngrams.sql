SELECT pattern, ngram, frequency, alpha1, alpha2, reference_frequency, corpus
FROM {angles}
