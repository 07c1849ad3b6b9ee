import pyarrow as pa
import pytest

import ce_models
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.jobs import annotate
from beam_jobs.shards.documents import StoredDocument
from ce_models import components
from ce_models.components import COMPONENTS, Component
from ce_models.documents import Document
from ce_models.loading.model_spec import find_members
from warehouse import schemas

TEXTS = ["An air control valve (ACV) feeds the boiler. The ACV leaks.", "", "Two boilers failed in Ohio."]
DOCUMENTS = [StoredDocument(index, str(index), Document(text)) for index, text in enumerate(TEXTS)]


@pytest.fixture
def annotator():
    return annotate.Annotator(StoredModel(find_members("default"), "digest"))


def test_mention_rows_match_extract_across_batches(annotator, monkeypatch):
    monkeypatch.setattr(annotate, "_BATCH_CHARACTERS", 10)
    table = annotator.build_mentions_table(DOCUMENTS)
    names = ["start_char", "end_char", "surface", "score", "key"]
    expected = [
        {"version": index, "doc_id": str(index)} | {name: getattr(mention, name) for name in names}
        for index, mentions in enumerate(ce_models.load(device="cpu").extract(TEXTS))
        for mention in mentions
    ]
    assert expected
    assert table.schema == schemas.MENTIONS
    assert table.select(["version", "doc_id", *names]).to_pylist() == expected


@pytest.mark.parametrize("documents", [[], DOCUMENTS[1:2]])
def test_tables_without_mentions_keep_their_schema(annotator, documents):
    assert annotator.build_mentions_table(documents) == schemas.MENTIONS.empty_table()
    assert annotator.build_labels_table(documents) == schemas.LABELS.empty_table()


def test_new_column_requires_only_component_and_schema_field(annotator, monkeypatch):
    component = Component(lambda _, spans: spans.with_columns(length=spans.end - spans.start), outputs=("length",))
    monkeypatch.setattr(components, "COMPONENTS", (*COMPONENTS, component))
    monkeypatch.setattr(schemas, "MENTIONS", schemas.MENTIONS.append(pa.field("length", pa.int32())))
    table = annotator.build_mentions_table(DOCUMENTS).to_pydict()
    assert table["length"] == list(map(len, table["surface"])) != []
