import json
import shutil

import pytest

from ce_models.loading.metadata import BUNDLED_DIRECTORY

TEXTS = {
    "a": "The steam turbine blade drives an electric generator in Ohio.",
    "b": "Ohio has a nuclear power plant cooling tower.",
}
CURRENT = "SELECT annotation FROM annotations WHERE is_current"


@pytest.fixture
def other_model(tmp_path):
    """Return a copy of the bundled model with a different digest."""
    directory = shutil.copytree(BUNDLED_DIRECTORY, tmp_path / "other")
    metadata = json.loads((directory / "model.json").read_text())
    (directory / "model.json").write_text(json.dumps(metadata | {"origin": {"copy": True}}))
    return directory


def test_annotations_are_compared_by_id_on_shared_documents(cli, tmp_path):
    (tmp_path / "one.txt").write_text("Ohio\n")
    (tmp_path / "two.txt").write_text("drives an\n")
    cli.annotate(TEXTS, "--vocabulary", tmp_path / "one.txt")
    [(old,)] = cli.sql(CURRENT)
    lists = ("--vocabulary", tmp_path / "two.txt", "--stop-list", tmp_path / "one.txt")
    cli.annotate({"b": "Ohio drives an economy.", "c": "Kenya exports tea."}, *lists)
    [(new,)] = cli.sql(CURRENT)

    rows = cli.get_rows("diff", "c", old[:8], new, "--top", 0)
    changes = {(row["change"], row["concept"], row["mention_count"], row["doc_id"]) for row in rows}
    assert changes == {("gained", "drives an", 1, "a"), ("lost", "Ohio", 1, "a")}
    assert rows[-1]["example"].endswith("generator in [Ohio].")
    assert "Documents compared: 1\n" in cli("diff", "c", old, new).stderr


def test_missing_annotation_is_computed_without_becoming_current(cli):
    cli.annotate(TEXTS)
    current = cli.sql(CURRENT)
    cli("diff", "c", "default", "default:nested")
    cli.annotate({"c": "A gas turbine combustion chamber liner cracked."})
    rows = cli.get_rows("diff", "c", "default", "default:nested", "--top", 0)

    assert cli.sql(CURRENT) == current
    gained = cli.sql("""
        SELECT concept, count(*) FROM all_mentions
        WHERE nested AND concept_key NOT IN (SELECT concept_key FROM mentions) GROUP BY concept""")
    assert gained
    assert {(row["concept"], row["mention_count"]) for row in rows if row["change"] == "gained"} == set(gained)
    assert cli.sql("SELECT count(DISTINCT doc_id) FROM all_mentions WHERE nested") == [(3,)]
    assert "nothing new to annotate" in cli("annotate", "--corpus", "c", "--nested").stderr


def test_deleted_model_is_compared_by_its_stored_mentions(cli, other_model):
    cli.annotate(TEXTS, "--model", other_model, "--nested")
    shutil.rmtree(other_model)
    result = cli("diff", "c", other_model, "default", "--format", "jsonl")
    assert result.stdout == ""
    assert "default (nested)" in result.stderr
    assert "0 gained" in result.stderr


def test_invalid_arguments_change_nothing(cli, other_model):
    cli.annotate(TEXTS)
    assert "same annotation" in cli.get_error("diff", "c", "default", "default:flat")
    assert "no model 'typo'" in cli.get_error("diff", "c", other_model, "typo")
    assert "no corpus 'd'" in cli.get_error("diff", "d", "default", other_model)
    assert cli.sql("SELECT count(*) FROM annotations") == [(1,)]
