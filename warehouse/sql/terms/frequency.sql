SELECT key, mention_count, mention_count AS score FROM {concepts}
