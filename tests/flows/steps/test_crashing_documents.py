"""Documents that crash their worker."""

import json

import pytest

from tests.processes import CRASH_TRIGGER, create_fault_injection_environment, run_conceptmill

TEXTS = {"a": "The boiler failed.", "b": "We saw a gear pump."}
MENTIONS = "SELECT doc_id, surface FROM mentions ORDER BY ALL"


@pytest.mark.slow
def test_crashing_document_is_isolated_and_rejected(cli, tmp_path):
    path, texts = tmp_path / "documents.jsonl", {"a": TEXTS["a"], "crashing": f"A {CRASH_TRIGGER}.", "b": TEXTS["b"]}
    path.write_text("\n".join(json.dumps({"id": doc_id, "text": text}) for doc_id, text in texts.items()))
    command = ["-w", cli.workspace, "annotate", path, "--corpus", "c"]
    # A job this small first runs in the command's own process.
    assert run_conceptmill(*command, env=create_fault_injection_environment(tmp_path)).returncode == -9
    resumed = run_conceptmill(*command, env=create_fault_injection_environment(tmp_path))
    assert resumed.returncode == 0, resumed.stderr
    cli("gc")
    assert cli.sql(MENTIONS) == [("a", "boiler"), ("b", "gear pump")]
    assert cli.sql("SELECT doc_id, contains(reason, 'killed its worker') FROM rejects") == [("crashing", True)]

    cli.annotate(TEXTS | {"crashing": "A valve."})
    assert cli.sql("FROM rejects") == []
    assert ("crashing", "valve") in cli.sql(MENTIONS)
