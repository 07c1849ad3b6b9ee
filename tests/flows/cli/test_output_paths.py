import pytest

from warehouse.derive import input_sources


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", "c", "-o", "in.jsonl"],
        ["export", "c", "--format", "conll", "-o", "link.conll"],
        ["export", "c", "--format", "source-target", "-o", "link"],
        ["export", "other", "-o", "in.jsonl"],
        ["export", "c", "-o", "terms.txt"],
        ["export", "c", "-o", "workspace/manifest.json"],
        ["report", "c", "-o", "in.jsonl"],
        ["evaluate", "default", "--data", "gold.jsonl", "--errors", "gold.jsonl"],
    ],
)
def test_output_does_not_overwrite_an_input(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.txt").write_text("steam turbine\n")
    (tmp_path / "gold.jsonl").write_text('{"text": "A pump.", "spans": [[2, 6]]}\n')
    cli.annotate({"a": "A steam turbine."}, "--vocabulary", "terms.txt", name="in.jsonl")
    if "other" in arguments:
        cli.annotate({"a": "A pump."}, corpus="other")
    (tmp_path / "link.conll").symlink_to("in.jsonl")
    (tmp_path / "link.tgt").hardlink_to("in.jsonl")
    expected = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    assert "would be overwritten" in cli.get_error(*arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == expected


@pytest.mark.parametrize("max_cached_sources", [0, 16])
def test_output_does_not_overwrite_an_input_that_moved(cli, tmp_path, monkeypatch, max_cached_sources):
    monkeypatch.setattr(input_sources, "MAX_CACHED_SOURCES", max_cached_sources)
    cli.annotate({"a": "A steam turbine."})
    path = (tmp_path / "documents.jsonl").rename(tmp_path / "moved.jsonl")
    cli("annotate", path, "--corpus", "c")
    assert "would be overwritten" in cli.get_error("export", "c", "-o", path)


@pytest.mark.parametrize("command", ["export", "report"])
def test_output_replaces_an_unrelated_file(cli, tmp_path, command):
    cli.annotate({"a": "A steam turbine."})
    (tmp_path / "out").write_text("earlier")
    cli(command, "c", "-o", tmp_path / "out")
    assert "steam turbine" in (tmp_path / "out").read_text()
