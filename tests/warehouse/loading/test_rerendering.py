"""Loading into corpora that an earlier release stored."""

import shutil

import pytest

from beam_jobs.readers.documents import markup
from tests.corpus_files import annotate_corpus, get_last_result, get_texts, list_texts, write_files
from tests.format_v1 import INPUT_DIRECTORY, copy_workspace
from warehouse.storage.manifest import MANIFEST_FILE, Manifest

DOCUMENTS = "SELECT doc_id, text FROM documents WHERE corpus = 'files' ORDER BY ALL"


@pytest.mark.parametrize("options", [[], ["--prune"]])
def test_format_1_corpus_is_recognized_in_another_directory(cli, tmp_path, options):
    copy_workspace(cli.workspace)
    cli("annotate", "--corpus", "files")  # The stored mentions are those of an earlier release.
    before = cli.sql(DOCUMENTS)
    directory = shutil.copytree(INPUT_DIRECTORY / "files", tmp_path / "checkout")
    cli("annotate", directory, "--corpus", "files", *options)
    assert cli.sql(DOCUMENTS) == before
    assert get_last_result(cli)["load"]["unchanged"] == len(before)

    cli("annotate", write_files(directory, {"pumps/index.md": "A gasket."}), "--corpus", "files", *options)
    assert dict(cli.sql(DOCUMENTS)).keys() == dict(before).keys()
    assert get_last_result(cli)["load"]["replaced"] == 1


def test_only_documents_that_earlier_readers_rendered_differently_are_replaced(cli, tmp_path):
    contents = {"a/cut.md": "A pump. A valve.", "a/whole.md": "A fan.", "b/cut.md": "A seal. A pipe."}
    docs = write_files(tmp_path / "docs", contents)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(markup, "render_markdown", lambda text, _title: text.partition(".")[0] + ".")
        annotate_corpus(cli, docs)
    doc_ids = get_texts(cli).keys()
    manifest = Manifest.load(cli.workspace)
    manifest.corpora["c"].readers_version = 1
    (cli.workspace / MANIFEST_FILE).write_text(manifest.to_json())

    for directory, expected in (("a", (1, 1)), ("b", (1, 0)), ("", (0, 3))):
        annotate_corpus(cli, docs / directory)
        changes = get_last_result(cli)["load"]
        assert (changes["replaced"], changes["unchanged"]) == expected
        cli("gc")
    assert list_texts(cli) == sorted(contents.values())
    assert get_texts(cli).keys() == doc_ids
    assert Manifest.load(cli.workspace).corpora["c"].unverified_part is None
