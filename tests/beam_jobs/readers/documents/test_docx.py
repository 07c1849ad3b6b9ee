import pytest

from beam_jobs.readers.documents import docx
from beam_jobs.readers.records import UnreadableRecordError
from tests.document_files import build_docx, format_paragraph, format_run

TEXT_BOX = f"<w:txbxContent>{format_paragraph(format_run('In a box.'))}</w:txbxContent>"
SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (format_run("A gear pu") + format_run("mp.", "<w:b/>"), "A gear pump."),
        (f"<w:del>{format_run('Old')}</w:del><w:ins>{format_run('New')}</w:ins>", "New"),
        (f"<w:moveFrom>{format_run('Oil')}</w:moveFrom><w:moveTo>{format_run('Oil')}</w:moveTo>", "Oil"),
        (format_run("Note", "<w:vanish/>") + format_run("Shown", '<w:vanish w:val="0"/>'), "Shown"),
        (f"<w:r><w:instrText>REF a</w:instrText></w:r><w:hyperlink>{format_run('Link')}</w:hyperlink>", "Link"),
        ("<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:br/><w:t>c</w:t><w:noBreakHyphen/><w:t>d</w:t></w:r>", "a\tb\nc-d"),
        (
            format_run("stroke") + format_run("2,3", SUPERSCRIPT) + format_run(" in m") + format_run("2", SUPERSCRIPT),
            "stroke in m²",
        ),
        (
            f"{format_run('Before')}<w:r><mc:Choice>{TEXT_BOX}</mc:Choice><mc:Fallback>{TEXT_BOX}</mc:Fallback></w:r>"
            + format_run(" and after."),
            "Before and after.\n\nIn a box.",
        ),
    ],
    ids=range(8),
)
def test_paragraph_has_the_displayed_text(runs, expected):
    assert docx.convert_docx(build_docx(format_paragraph(runs))).text == expected


def test_tables_and_footnotes_are_kept_and_contents_are_not():
    cells = "".join(f"<w:tc>{format_paragraph(format_run(text))}</w:tc>" for text in ("Pump", "Brass"))
    body = format_paragraph(format_run("Guide"), "Title") + format_paragraph(format_run("Parts 2"), "TOC1")
    body += f"<w:sdt><w:tbl><w:tr>{cells}</w:tr></w:tbl></w:sdt>"
    rendered = docx.convert_docx(build_docx(body, footnotes=format_paragraph(format_run(" A note."))))
    assert (rendered.title, rendered.text) == ("Guide", "Guide\n\nPump\n\nBrass\n\nA note.")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is encrypted. Save"),
        (b"\xd0\xcf\x11\xe0", "old .doc format"),
        (build_docx(format_paragraph("<w:r><w:drawing/></w:r>")), "only images"),
        (build_docx(format_paragraph(format_run("Pump")))[:-30], "truncated or corrupt"),
        (build_docx("<w:p>"), "truncated or corrupt"),
    ],
    ids=range(5),
)
def test_unreadable_file_is_rejected_with_its_cause(content, reason):
    with pytest.raises(UnreadableRecordError, match=reason):
        docx.convert_docx(content)


def test_oversized_part_is_rejected_before_it_is_expanded(monkeypatch):
    monkeypatch.setattr(docx, "MAX_PART_BYTES", 10_000)
    with pytest.raises(UnreadableRecordError, match="limit 10,000"):
        docx.convert_docx(build_docx(format_paragraph(format_run("pump " * 2000))))
