import json
import random
import textwrap
from itertools import pairwise

import pytest

from beam_jobs.readers.documents.pdf import convert_pdf
from beam_jobs.readers.records import UnreadableRecordError
from tests.document_files import ENCRYPTION, IMAGE, build_pdf, draw_lines, draw_text

WORDS = ["gear", "pump", "moves", "oil", "between", "the", "valve", "and", "a", "boiler", "with", "steam", "pressure"]


def create_lines(seed, line_count, width):
    return textwrap.wrap(" ".join(random.Random(seed).choices(WORDS, k=line_count * width)), width)[:line_count]


def read_text(*pages):
    return convert_pdf(build_pdf(pages)).text


@pytest.mark.parametrize("draw_order", ["columns", "rows", "shuffled"])
@pytest.mark.parametrize("line_counts", [(12, 12), (12, 3), (9, 9, 9)])
def test_columns_are_read_in_order_however_they_are_drawn(draw_order, line_counts):
    pitch = 510 // len(line_counts)
    abstract, summary = create_lines(10, 3, 100), create_lines(11, 2, 100)
    columns = [create_lines(seed, count, pitch // 6) for seed, count in enumerate(line_counts)]
    cells = [
        (y, draw_text(line, 50 + pitch * index, 200 + 12 * y))
        for index, lines in enumerate(columns)
        for y, line in enumerate(lines)
    ]
    if draw_order == "rows":
        cells.sort(key=lambda cell: cell[0])
    elif draw_order == "shuffled":
        random.Random(0).shuffle(cells)
    text = read_text([*draw_lines(summary, 50, 400), *(operator for _, operator in cells), *draw_lines(abstract, 50)])
    assert text.split() == " ".join(line for lines in (abstract, *columns, summary) for line in lines).split()


def test_table_is_read_row_by_row():
    columns = [["Part", "Gear pump", "Relief valve", "Boiler"], ["Material", "Cast iron", "Brass", "Mild steel"]]
    text = read_text(draw_lines(columns[0]) + draw_lines(columns[1], x=300))
    assert text.split("\n\n") == list(map("\t".join, zip(*columns, strict=True)))


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 9", "Pump Works Ltd, sheet {}"])
@pytest.mark.parametrize("page_count", [2, 7])
def test_running_headers_are_removed_and_page_offsets_locate_each_page(footer, page_count):
    bodies = [create_lines(seed, 10, 90) for seed in range(page_count)]
    pages = [
        [draw_text("Service Manual", 72, 40), *draw_lines(lines), draw_text(footer.format(number), 300, 760)]
        for number, lines in enumerate(bodies, 3)
    ]
    rendered = convert_pdf(build_pdf([*pages, []]))
    offsets = rendered.fields["page_offsets"]
    assert rendered.text == " ".join(line for lines in bodies for line in lines)
    assert [rendered.text[start:end].strip() for start, end in pairwise(offsets)] == [
        " ".join(lines) for lines in bodies
    ]


def test_pages_with_one_line_each_keep_it():
    lines = [f"Pump {number} is in service." for number in (1, 2, 3)]
    assert read_text(*([draw_text(line, 72, 100)] for line in lines)) == "\n\n".join(lines)


def test_lines_are_joined_into_paragraphs():
    lines = [
        "Maintenance",
        "The gear pump moves oil between two gears with high effi-",
        "ciency, and the relief valve limits its pressure. A steam-",
        "powered boiler made in the north of England near to",
        "Newcastle heats the oil.",
        "A second paragraph starts here, and it has two lines of",
        "text in it.",
        "• Drain the boiler",
        "• Clean the filter",
    ]
    rendered = convert_pdf(build_pdf([[draw_text("Pump Guide", 72, 70, size=18), *draw_lines(lines)]]))
    assert rendered.title == "Pump Guide"
    assert rendered.text.split("\n\n") == [
        "Pump Guide",
        "Maintenance",
        "The gear pump moves oil between two gears with high efficiency, and the relief valve limits its pressure. "
        "A steam-powered boiler made in the north of England near to Newcastle heats the oil.",
        "A second paragraph starts here, and it has two lines of text in it.",
        *lines[-2:],
    ]


def test_stamps_and_watermarks_are_omitted():
    lines = create_lines(0, 5, 80)
    stamps = [draw_text("Preprint 17", 30, 400, matrix="0 1 -1 0"), draw_text("DRAFT", 200, 400, 60, ".7 .7 -.7 .7")]
    assert read_text(stamps + draw_lines(lines)) == " ".join(lines)


@pytest.mark.parametrize(
    ("matrix", "step_x", "step_y"), [("0 1 -1 0", 12, 0), ("0 -1 1 0", -12, 0), ("-1 0 0 -1", 0, -12)]
)
def test_rotated_page_is_read_in_order(matrix, step_x, step_y):
    lines = create_lines(0, 5, 40)
    page = [draw_text(line, 300 + step_x * i, 400 + step_y * i, matrix=matrix) for i, line in enumerate(lines)]
    assert read_text(page) == " ".join(lines)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (build_pdf([[IMAGE], [IMAGE]]), "is scanned"),
        (build_pdf([[IMAGE, draw_text("Scanned with an app", 72, 780)]] * 2), "is scanned"),
        (build_pdf([[draw_text("A secret", 72, 100)]], ENCRYPTION), "is encrypted"),
        (build_pdf([[]]), "has no text"),
        (b"<html>Not found</html>", "not a PDF file"),
        (b"", "not a PDF file"),
    ],
    ids=range(6),
)
def test_unreadable_file_is_rejected_with_its_cause(content, reason):
    with pytest.raises(UnreadableRecordError, match=reason):
        convert_pdf(content)


def test_annotate_stores_text_metadata_and_rejects(cli, tmp_path):
    (directory := tmp_path / "files").mkdir()
    pages = [[draw_text("The heat exchanger leaks.", 72, 100)], [IMAGE], [draw_text("Drain the boiler.", 72, 100)]]
    (directory / "a.PDF").write_bytes(build_pdf(pages, title="Service notes"))
    (directory / "scan.pdf").write_bytes(build_pdf([[IMAGE]]))
    cli("annotate", directory, "--corpus", "c")
    [(title, text, metadata)] = cli.sql("SELECT title, text, metadata::VARCHAR FROM documents")
    assert (title, text) == ("Service notes", "The heat exchanger leaks.\n\nDrain the boiler.")
    assert json.loads(metadata) == {"path": str(directory / "a.PDF"), "page_offsets": [0, 27, 27], "scanned_pages": [2]}
    assert cli.sql("SELECT reason LIKE '%is scanned%' FROM rejects") == [(True,)]
