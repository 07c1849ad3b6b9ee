SELECT version, passage, key, start_char, end_char, salience
FROM {counted_mentions} AS mention
SEMI JOIN report_concepts USING (key)
