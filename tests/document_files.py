"""Writers of small PDF and Word files."""

import io
import zipfile
from xml.sax.saxutils import escape

PAGE_HEIGHT = 792
IMAGE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
"""Covers a page."""
ENCRYPTION = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"
_WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def draw_text(text, x, y, size=10, matrix="1 0 0 1"):
    """Return the PDF operators for one line, whose baseline is `y` points from the top."""
    literal = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /F {size} Tf {matrix} {x} {PAGE_HEIGHT - y} Tm ({literal}) Tj ET"


def draw_lines(lines, x=72, y=100, size=10):
    """Return the operators of each line. An empty line leaves a gap."""
    return [draw_text(line, x, y + 1.2 * size * index, size) for index, line in enumerate(lines) if line]


def build_pdf(pages, trailer="", title=""):
    """Each of `pages` is a list of operators."""
    references = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{references}] /Count {len(pages)} /MediaBox [0 0 612 {PAGE_HEIGHT}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for stream in map("\n".join, pages):
        objects += (
            f"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        )
    objects.append(f"<< /Title ({title}) >>")
    file, entries = io.StringIO(), []
    file.write("%PDF-1.4\n")
    for number, body in enumerate(objects, 1):
        entries.append(f"{file.tell():010} 00000 n \n")
        file.write(f"{number} 0 obj\n{body}\nendobj\n")
    size, table_offset = len(objects) + 1, file.tell()
    file.write(f"xref\n0 {size}\n0000000000 65535 f \n{''.join(entries)}")
    file.write(
        f"trailer\n<< /Size {size} /Root 1 0 R /Info {size - 1} 0 R {trailer} >>\nstartxref\n{table_offset}\n%%EOF\n"
    )
    return file.getvalue().encode("cp1252", "replace")


def format_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def format_paragraph(runs, style="Normal"):
    tab_stops = '<w:tabs><w:tab w:pos="9"/></w:tabs>'
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{tab_stops}</w:pPr>{runs}</w:p>'


def build_docx(body, footnotes="", compression=zipfile.ZIP_DEFLATED):
    def format_relationships(kind, target):
        return f'<Relationships><Relationship Type="relationships/{kind}" Target="{target}"/></Relationships>'

    parts = {
        "_rels/.rels": format_relationships("officeDocument", "word/document.xml"),
        "word/_rels/document.xml.rels": format_relationships("footnotes", "footnotes.xml"),
        "word/document.xml": f"<w:document {_WORD_NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {_WORD_NAMESPACES}><w:footnote>{footnotes}</w:footnote></w:footnotes>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), xml, compression)
    return file.getvalue()
