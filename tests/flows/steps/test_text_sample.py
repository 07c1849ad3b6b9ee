"""Sampling, storing and training on the unlabelled text of `--text`."""

import json

import pytest

from flows.context import open_step_context
from flows.settings import TrainSettings
from flows.steps import text_sample
from flows.steps.training_data import select_wiki_pages

DOCUMENT_CHARACTERS = 50


@pytest.fixture(autouse=True)
def _ingest_wiki(cli, example_dump):
    cli("ingest", example_dump)


def create_texts(topic, count):
    return [f"The {topic} number {index} failed".ljust(DOCUMENT_CHARACTERS, "!") for index in range(count)]


def write_texts(path, texts):
    path.write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    return path


def sample_paths(workspace, paths, max_characters):
    with open_step_context(workspace, "test", {}) as context:
        context.transaction.manifest.get_corpus("wikipedia").training.set_tagging_budget(4 * max_characters - 1)
        return text_sample.sample_text(context, "wikipedia", list(map(str, paths)))


def read_texts(sample):
    return [page.text for shard in sample.shards for page in shard.read()]


def list_sample_parts(workspace):
    return {path: path.stat().st_mtime_ns for path in workspace.glob("parts/text_samples/*")}


def test_inputs_get_equal_shares_and_the_remainder_of_small_ones(workspace, tmp_path):
    directory = tmp_path / "notes"
    directory.mkdir()
    for index, text in enumerate(create_texts("gasket", 40)):
        (directory / f"{index}.txt").write_text(text)
    large = write_texts(tmp_path / "large.jsonl", create_texts("pump", 200))
    small = write_texts(tmp_path / "small.jsonl", create_texts("valve", 2) * 5 + [" "])
    sample = sample_paths(workspace, [large, directory, small], 22 * DOCUMENT_CHARACTERS)
    assert sample.provenance == {
        "documents": 22,
        "characters": 1100,
        "files": [
            {"name": "large.jsonl", "documents": 10, "characters": 500},
            {"name": "notes", "documents": 10, "characters": 500},
            {"name": "small.jsonl", "documents": 2, "characters": 100},
        ],
    }


def test_sample_is_independent_of_paths_and_row_order_and_grows_by_appending(workspace, tmp_path):
    texts = create_texts("pump", 100)
    sample = sample_paths(workspace, [write_texts(tmp_path / "a.jsonl", texts)], 500)
    reversed_path = write_texts(tmp_path / "b.jsonl", texts[::-1])
    assert sample_paths(workspace, [reversed_path], 500).key == sample.key
    sampled_texts = read_texts(sample)  # Committing another sample deletes the parts of this one.
    assert read_texts(sample_paths(workspace, [reversed_path], 1000))[:10] == sampled_texts != texts[:10]


def test_long_document_is_cut_at_a_paragraph_boundary(workspace, tmp_path):
    paragraph = "The boiler " + "a" * 985 + "."
    (tmp_path / "book.txt").write_text("\n\n".join([paragraph] * 100))
    assert read_texts(sample_paths(workspace, [tmp_path / "book.txt"], 100_000)) == ["\n\n".join([paragraph] * 60)]


def test_dump_is_read_as_text(workspace, example_dump):
    assert sample_paths(workspace, [example_dump], 1000).provenance["characters"] >= 1000


def test_interrupted_tagging_resumes_at_the_missing_parts(workspace, tmp_path, monkeypatch):
    paths = [write_texts(tmp_path / "a.jsonl", create_texts("pump", 30))]
    monkeypatch.setattr(text_sample, "TAGGING_SHARD_CHARACTERS", 500)
    with monkeypatch.context() as patch:
        patch.setattr(text_sample, "_load_sample", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            sample_paths(workspace, paths, 1500)
    parts = list_sample_parts(workspace)
    missing_part, _ = parts.popitem()
    missing_part.unlink()
    assert len(read_texts(sample_paths(workspace, paths, 1500))) == 30
    assert list_sample_parts(workspace).items() > parts.items()
    assert len(parts) == 2


def test_sample_is_reused_until_released_and_recreated_after_repair(cli, workspace, tmp_path, monkeypatch):
    paths = [write_texts(tmp_path / "a.jsonl", create_texts("pump", 3))]
    expected_texts = read_texts(sample_paths(workspace, paths, 1000))
    cli("gc")
    with monkeypatch.context() as patch:
        patch.delattr(text_sample, "convert_text_files")
        assert read_texts(sample_paths(workspace, paths, 1000)) == expected_texts

    (part,) = list_sample_parts(workspace)
    part.write_bytes(b"corrupt")
    cli("repair")
    assert read_texts(sample_paths(workspace, paths, 1000)) == expected_texts

    assert sample_paths(workspace, [], 1000) is None
    cli("gc")
    assert list_sample_parts(workspace) == {}


def test_sample_follows_the_wiki_shards_and_changes_the_model_key(workspace, tmp_path):
    path = write_texts(tmp_path / "a.jsonl", ["A gear pump failed."])

    def select_data(*paths):
        settings = TrainSettings(architecture="fast", name="m", text=tuple(map(str, paths)))
        with open_step_context(workspace, "test", {}) as context:
            return select_wiki_pages(context, settings, 60)

    wiki_data, data = select_data(), select_data(path)
    *wiki_shards, text_shard = data.create_splits(tmp_path).training
    assert all(page.has_links for shard in wiki_shards for page in shard.read())
    (page,) = text_shard.read()
    assert (page.text, page.links, page.has_links, page.tagging.tags[0]) == ("A gear pump failed.", [], False, "DT")
    assert data.training_characters == wiki_data.training_characters + len(page.text)
    assert select_data(path).key == data.key
    assert len({wiki_data.key, data.key, select_data(write_texts(path, ["A valve leaks."])).key}) == 3


def test_train_records_the_text_and_adds_nothing_to_the_views(cli, tmp_path):
    counts_query = "SELECT corpus, count(*) FROM documents GROUP BY ALL"
    expected_counts = cli.sql(counts_query)
    path = write_texts(tmp_path / "pumps.jsonl", create_texts("pump", 3))
    path.write_text(path.read_text() + "{invalid\n")
    result = cli("train", "fast", "--name", "m", "--text", path, "--max-minutes", 0.1)
    assert "rejected records and files: 1" in result.stderr
    origin = json.loads((cli.workspace / "models" / "m" / "model.json").read_text())["origin"]
    assert origin["text"]["files"] == [{"name": "pumps.jsonl", "documents": 3, "characters": 150}]
    assert cli.sql(counts_query) == expected_counts
    assert cli.sql("FROM rejects") == []


def test_input_without_text_is_refused(cli, tmp_path):
    path = write_texts(tmp_path / "blank.jsonl", [" "])
    assert "blank.jsonl: there is no document with text" in cli.get_error(
        "train", "fast", "--name", "m", "--text", path
    )


def test_missing_path_is_refused_before_any_step(cli, workspace, example_dump, tmp_path):
    for command in (["run", example_dump], ["train", "fast", "--name", "m"]):
        error = cli.get_error(*command, "--text", tmp_path / "missing.jsonl")
        assert "missing.jsonl: no such file" in error
        assert "Prefect" not in error
        assert "tagging" not in error
