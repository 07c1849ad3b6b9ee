import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.io import text as decoding
from beam_jobs.io.text import decode_text, read_text_blocks

TEXT = "The café’s heat exchanger — made by Müller — failed at 90 °C."


@settings(derandomize=True, deadline=None)
@given(st.integers(0, len(TEXT)), st.integers(0x80, 0xFF))
def test_one_invalid_byte_in_utf8_becomes_one_replacement_character(index, byte):
    data = TEXT[:index].encode() + bytes([byte]) + TEXT[index:].encode()
    assert decode_text(data) == f"{TEXT[:index]}\ufffd{TEXT[index:]}"


@pytest.mark.parametrize(("text", "last"), [(TEXT, "é"), (TEXT, "€"), ("It", "’"), ("Good ", "😀")])
def test_truncated_utf8_ends_in_one_replacement_character(text, last):
    assert decode_text((text + last).encode()[:-1]) == text + "\ufffd"


@pytest.mark.parametrize("text", [TEXT, "café", "It’s", "£5", "a “café”", "“JOSÉ’S café”", "« été\xa0»"])
def test_windows_1252_is_decoded(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_byte_order_mark_overrides_encoding(tmp_path, encoding):
    path = tmp_path / "a.txt"
    path.write_text(TEXT, encoding)
    assert decode_text(path.read_bytes()) == decode_text(path.read_bytes(), "cp1251") == TEXT
    assert decode_text(b"".join(read_text_blocks(path, "cp1251"))) == TEXT


@pytest.mark.parametrize(
    ("text", "file_encoding", "encoding"),
    [("насос", "cp1251", "windows-1251"), ("ポンプ|表", "cp932", "cp932"), (TEXT, "utf-16-le", "UTF-16")],
)
def test_encoding_overrides_default(tmp_path, monkeypatch, text, file_encoding, encoding):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 5)
    path = tmp_path / "a.txt"
    path.write_text(text, file_encoding)
    assert decode_text(path.read_bytes(), encoding) == decode_text(b"".join(read_text_blocks(path, encoding))) == text


@pytest.mark.parametrize(
    ("label", "text", "file_encoding"),
    [
        ("iso8859-1", TEXT, "cp1252"),
        ("utf-8", TEXT, "cp1252"),
        ("utf-16", TEXT, "utf-8"),
        ("windows-1250", TEXT, "utf-8"),
        ("hex", TEXT, "cp1252"),
        ("unknown", TEXT, "cp1252"),
        ("gbk", "热泵的热交换器", "gbk"),
    ],
)
def test_html_charset_label_is_used_only_when_plausible(label, text, file_encoding):
    html = f'<meta charset="{label}"><p>{text}'
    assert decode_text(html.encode(file_encoding), is_html=True) == html
