-- The weight is discounted for a pair that few documents support.
SELECT
    source.concept_index, target.concept_index,
    round(weight * edges.document_count / (edges.document_count + 2), 3) AS discounted_weight
FROM {associations} AS edges
JOIN report_concepts AS source ON source.key = source_key
JOIN report_concepts AS target ON target.key = target_key
ORDER BY discounted_weight DESC, 1, 2
