-- Up to $count mentions of each concept. Each document's first mention is preferred.
CREATE OR REPLACE TEMP TABLE sentence_candidates AS
SELECT key, version, start_char, end_char
FROM {mentions} AS mention
QUALIFY row_number() OVER (PARTITION BY key ORDER BY is_first_in_document DESC, start_char, version) <= $count
