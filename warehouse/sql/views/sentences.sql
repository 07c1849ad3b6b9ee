-- Token indices are stored from zero, and DuckDB's lists count from one.
SELECT corpus, doc_id, unnest(
    list_transform(
        list_zip(sentence_starts, list_append(sentence_starts[2:], len(tags))),
        lambda bounds: struct_pack(
            start_char := starts[bounds[1] + 1], end_char := ends[bounds[2]], tags := tags[bounds[1] + 1:bounds[2]]
        )
    ),
    max_depth := 2
)
FROM {tagged}
WHERE len(tags) > 0
