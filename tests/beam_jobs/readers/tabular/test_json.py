import json

from hypothesis import given
from hypothesis import strategies as st

from beam_jobs.readers.tabular.json_scanner import scan_objects
from tests.reader_files import FAST_PROPERTY_SETTINGS, read_records, summarize_records


def test_each_line_is_record_reject_or_blank(tmp_path):
    lines = [
        b'{"id": 7.0, "text": "caf\xc3\xa9"}',
        b" ",
        b'{"user": {"id": 1}, "id": "cut", "text": "The end is',
        b'{"id": 4, "text": null}',
        b'{"id": 5, "text": ["a"]}',
        b'{"id": 6}',
        b"[1, 2]",
        b'{"ID": 8, "Text": "", "score": NaN}',
        b'{"id": 9, "text": "half \\ud83d, whole \\ud83d\\ude00"}',
        b'{"id": 123456789012345678901234567890, "text": "caf\xe9"}',
        b'{"id": 123456789012345678901234567891, "text": "x", "n": 123456789012345678901234567891}',
        b'{"id": [1], "text": "x"}',
    ]
    assert summarize_records(read_records(tmp_path / "a.jsonl", b"\n".join(lines), shard_bytes=50)) == [
        (1, "7", "café"),
        (3, "cut", None),
        (4, "4", None),
        (5, "5", None),
        (6, "6", None),
        (7, None, None),
        (8, "8", ""),
        (9, "9", "half \ufffd, whole 😀"),
        (10, "123456789012345678901234567890", "café"),
        (11, "123456789012345678901234567891", "x"),
        (12, None, None),
    ]


def test_array_reports_line_numbers_and_rejects_non_objects(tmp_path):
    content = '[{"id": 1, "text": "a"},\n"b, c", {"id": 3,\n"text": }, \n{"id": 4, "text": "d"}]'
    assert summarize_records(read_records(tmp_path / "a.json", content)) == [
        (1, "1", "a"),
        (2, None, None),
        (2, "3", None),
        (4, "4", "d"),
    ]


@FAST_PROPERTY_SETTINGS
@given(st.lists(st.text('{}[]"\\,\na', max_size=8), max_size=5), st.integers(1, 9))
def test_scan_objects_is_independent_of_block_size(texts, block_size):
    objects = [{"text": text, "inner": {text: [1]}} for text in texts]
    data = json.dumps(objects, indent=1).encode()
    scanned_rows = list(
        scan_objects("a", (data[offset : offset + block_size] for offset in range(0, len(data), block_size)), 1)
    )
    assert [json.loads(row) for _, _, row in scanned_rows] == objects
    assert all(
        data.startswith(row, offset) and data.count(b"\n", 0, offset) + 1 == line for offset, line, row in scanned_rows
    )
