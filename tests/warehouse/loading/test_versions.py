"""Of the versions of one row, the newest is stored."""

import pytest

from beam_jobs.errors import InputError
from tests.corpus_files import write_csv, write_files
from tests.corpus_loader import CorpusLoader


@pytest.fixture
def load(workspace):
    return CorpusLoader(workspace)


def test_last_row_of_the_last_partition_wins_in_any_order_of_commands(load, tmp_path):
    write_csv(tmp_path / "lake/day=9/a.csv", [(1, "An old pump."), (2, "An old fan."), (2, "A new fan.")])
    write_csv(tmp_path / "lake/day=10/a.csv", [(1, "A steam turbine.")])
    load(tmp_path / "lake/day=10")
    assert load(tmp_path / "lake/day=9") == {"added": 1, "rejected": 2}
    assert load(tmp_path / "lake") == {"unchanged": 2, "rejected": 2}
    rows = load.sql("SELECT text, metadata->>'day' FROM documents ORDER BY doc_id")
    assert rows == [("A steam turbine.", "10"), ("A new fan.", "9")]


def test_version_column_outranks_the_order_of_rows_files_and_commands(load, tmp_path):
    header = ["id", "text", "Updated At"]
    write_csv(
        tmp_path / "in/a.csv", [(1, "Pump 10.", 10), (1, "Pump 9.", 9), (1, "Pump 8.", 8), (2, "Fan 1.", 1)], header
    )
    write_csv(tmp_path / "in/b.csv", [(1, "Pump 2.", 2), (2, "Fan 3.", 3)], header)
    load(tmp_path / "in", version_column="updated_at")
    assert load.get_texts() == {"1": "Pump 10.", "2": "Fan 3."}
    late_path = write_csv(tmp_path / "late.csv", [(1, "Pump 7.", 7), (2, "Corrected fan 3.", 3)], header)
    assert load(late_path) == {"replaced": 1, "rejected": 1}
    assert load.get_texts() == {"1": "Pump 10.", "2": "Corrected fan 3."}


def test_stray_files_are_summarized_and_do_not_block_pruning(load, tmp_path):
    directory = write_files(tmp_path / "in", {"prices.csv": "item,price\npump,3\n"})
    with pytest.raises(InputError, match=r"prices\.csv: cannot infer the text column.*--text-column"):
        load(directory)
    load(write_files(directory, {"a.md": "A pump.", "b.md": "A fan.", "c.md": "A seal."}))
    (directory / "c.md").unlink()
    write_files(directory, {"package.json": "{}", "sitemap.xml": "<urlset/>"})
    assert load(directory, prune=True) == {"unchanged": 2, "removed": 1, "rejected": 3}
    assert "skipped 'package.json'" in load.summary and "skipped 'prices.csv': cannot infer" in load.summary
