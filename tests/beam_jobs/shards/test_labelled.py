from beam_jobs.shards.documents import DocumentShard
from beam_jobs.shards.labelled import has_nested_spans, read_linked, write_labelled_shards
from ce_models.documents import AnnotationLevel, Document, LabelledDocument, SpanLabel, Tagging


def test_stored_shards_preserve_taggings_types_and_targets(tmp_path):
    tagging = Tagging([0, 6], [5, 10], ["NNP", "NNP"], [0], [], [], [], level=AnnotationLevel.TAGS)
    labels = {(0, 10): SpanLabel("person", "James Watt")}
    documents = [
        LabelledDocument("a", Document("James Watt", tagging), [(0, 10), (6, 10)], labels),
        LabelledDocument("b", Document("A pump."), [(2, 6)]),
        LabelledDocument("c", Document("It rains."), []),
    ]
    shards = write_labelled_shards(documents, tmp_path, 15)
    assert [shard.read() for shard in shards] == [documents[:2], documents[2:]]
    assert [(shard.character_count, shard.document_count) for shard in shards] == [(17, 2), (9, 1)]
    assert has_nested_spans(shards)
    assert not has_nested_spans(shards[1:])


def test_link_targets_become_span_labels(cli, example_dump):
    cli("ingest", example_dump, "--limit", 2)
    parts = cli.workspace.glob("parts/documents/*.parquet")
    links = [
        (labelled.doc_id, *span, labelled.get_label(span).target)
        for part in parts
        for labelled in read_linked(DocumentShard(part))
        for span in labelled.spans
    ]
    assert links
    assert sorted(links) == sorted(cli.sql("SELECT doc_id, start_char, end_char, target FROM links"))
