-- The mentions, counted by everything that the later stages read. The counts of disjoint documents add up.
-- `ce_models/concepts/readings.py` explains `basis`. It is NULL in format 1, whose keys are never merged.
SELECT
    key, surface, type, entity, identifier, basis, coalesce(surface_key, key) AS surface_key, is_plural, is_abbreviation,
    headword,
    coalesce(headword_penalty, 60 * is_abbreviation::INTEGER) AS penalty,
    count(*) AS mentions,
    sum(is_first_in_document::INTEGER)::BIGINT AS documents,
    coalesce(sum(is_first_short_form::INTEGER), 0)::BIGINT AS short_form_documents,
    max(score) AS best_score
FROM {mentions}
GROUP BY ALL
