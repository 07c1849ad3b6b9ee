import textwrap
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.masking.edits import FILLER, Role
from ce_models.masking.masked_text import mask_text

PROSE = (
    "Former Deputy Prime Minister Ana Ruiz said on March 16. The U.S.-based firm (e.g. its Ph.D. staff) paid $5 and "
    "$10 for 3.5 mg/kg of TCP/IP and/or R&D at 10:30, a 1,000-fold rise in pre- and postnatal gene(s) if x < y."
)


def get_visible_text(text):
    return " ".join(text.replace(FILLER, "").replace("\u2029", " ¶ ").split())


def list_edited_ranges(text, role):
    return [text[edit.start : edit.end] for edit in mask_text(text).edits if edit.role is role]


def test_plain_prose_is_unchanged():
    assert mask_text(PROSE) == (PROSE, PROSE, [])


@pytest.mark.parametrize("width", [12, 20, 35, 50, 72])
def test_wrapped_prose_has_no_breaks(width):
    assert list_edited_ranges(textwrap.fill(PROSE, width), Role.BREAK) == []


@pytest.mark.parametrize(
    "code",
    [
        *["https://example.org/a_(b)?c=d#e", "www.example.org", "docs.example.co.uk/a", "doi:10.1000/182"],
        *["ann.lee+news@example.org", "@night_owl", "/etc/hosts", "~/.profile", "src/main.c", "apps/v1"],
        *[r"C:\Users\ann\notes.txt", "config.yaml", ".spec.replicas", "*.csv", "read_csv", "__init__", "_private"],
        *["pd.read_csv(path, sep)", "close()", "std::vector", "mode=fast", "retries=3", "$HOME/bin", "${NAME}"],
        *["--dry-run", "--log-level=debug", "-rf", "<file name>", "<node-name>"],
        *['{{< tooltip text="Pod" >}}', "{% link docs/index.md %}", "{{ user.name }}"],
        *["$x_i^2$", "$k$-means", "CO$_2$", r"\(a + b\)", r"$$\frac{a}{b}$$", r"\cite[p. 3]{smith}", r"\alpha"],
    ],
)
def test_code_is_replaced_by_placeholder(code):
    assert get_visible_text(mask_text(f"Give {code} priority (see {code}).").prose) == "Give it priority (see it )."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@airline Thanks for the upgrade", "Thanks for the upgrade"),
        ("in #Oslo #travel", "in Oslo ;travel"),
        ("It drags.<br /><BR>Effects", "It drags. ¶ ¶ Effects"),
        ("one&lt;br&gt;two", "one ¶ two"),
        ('the <a href="x.html">pump</a> seal', "the pump ; seal"),
        ("a <!-- note --> pump <script>var x;</script>", "a pump ¶"),
        ("{{< note >}} Pumps leak. {{< /note >}}", "Pumps leak."),
        ("Pumps {#pumps}", "Pumps"),
        (r"a \emph{gear pump}", "a gear pump}"),
        ("a _gear pump_ is", "a gear pump is"),
        ("sold to <Bank of Avalon>.", "sold to Bank of Avalon ."),
        ("AT&amp;T caf&eacute;&nbsp;bar&#39;s", "AT&T café bar's"),
    ],
)
def test_markup_is_removed(text, expected):
    assert get_visible_text(mask_text(text).prose) == expected


@pytest.mark.parametrize(
    "word",
    [
        *["N,N-dimethylacetamide", "1,2-dichloroethane", "2-mercaptoethanol", "benzo[a]pyrene", "poly(vinyl chloride)"],
        *["Mg2+", "Ca²⁺", "Cl-", "SO₄²⁻", "Fe(III)", "CD8+", "f(x)", "O(n log n)", "a.b.c", "Node.js"],
    ],
)
def test_word_with_punctuation_is_indivisible(word):
    text = f"We use {word} here ({word})."
    assert list_edited_ranges(text, Role.WORD) == [word, word]
    assert mask_text(text).prose == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("com-\npressor", "compressor"),
        ("Com-\r\n  pressors", "Compressors"),
        ("COM-\nPRESSOR", "COMPRESSOR"),
        ("com\xad\npressor", "compressor"),
        ("com- pressor", "compressor"),
        ("zorblo-\nvite", "zorblovite"),
        ("thous-\nand", "thousand"),
        ("step-\ndown", "step-down"),
        ("zorblovite-\nbased", "zorblovite-based"),
        ("anti-\nSoviet", "anti-Soviet"),
        ("IL-\n2", "IL-2"),
        ("pre-\nand postnatal", "pre- and postnatal"),
        ("gear-\nwheel, gearwheel", "gearwheel, gearwheel"),
        ("data-\nbase, data-base", "data-base, data-base"),
    ],
)
def test_line_end_hyphen_is_removed_except_in_compound(text, expected):
    assert get_visible_text(mask_text(text).repaired) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("asthma3,4 and eczema10–12.", ["3,4", "10–12"]),
        ("in hypertension27 or", ["27"]),
        ("a stroke.4 Then a seizure5 and", ["4", "5"]),
        ("asthma¹², HIV⁴ and gout.³", ["¹²", "⁴", "³"]),
        ("asthma [1, 2] and gout[3][4].", ["[1, 2]", "[3][4]"]),
        ("IL2, Pax6, CO₂, m², km³, 10⁶, ¹³C, metres², python3, base64, caspase3, Notch1-4, calix[4]arene", []),
        ("container12 and container12", []),
    ],
)
def test_citation_marks_are_masked(text, expected):
    assert list_edited_ranges(text, Role.SEPARATOR) == expected


@pytest.mark.parametrize(
    "text",
    [
        "gear box¶drive belt¶air filter",
        "Check these parts:¶gear box¶drive belt¶air filter¶Then close the cover and start the engine.",
        "Replace the worn front drive belt¶Clean the upper intake air filter¶Tighten the lower gear box cover",
        "- gear box¶- drive belt with a\n  long tail¶- air filter",
        "1. gear box¶2. drive belt",
        "Gear boxes¶Pumps drive the gear box through a shaft and a belt.",
    ],
)
def test_list_items_and_headings_end_paragraphs(text):
    assert mask_text(text.replace("¶", "\n")).repaired == text.replace("¶", "\u2029")


@pytest.mark.parametrize("text", ["Eva Lind\tPilot\nJo Park\tCook", "Eva Lind   Pilot\nJo Park    Cook"])
def test_table_cells_end_paragraphs(text):
    assert get_visible_text(mask_text(text).repaired) == "Eva Lind ¶ Pilot ¶ Jo Park ¶ Cook"


FRAGMENTS = [
    *"a1A_.-/\\$<>{}[]()@#&,:=+% \n\t\r\xad²İ\ud83d",
    *["ab", "{{", "}}", "{%", "<b>", "<!--", r"\begin{align}", r"\(", "-\n", "&amp;", "&#0;", "pump1", "[1]", "N,"],
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_masking_preserves_length_and_unedited_characters(text):
    repaired, prose, edits = mask_text(text)
    assert len(repaired) == len(prose) == len(text)
    assert all(0 <= edit.start < edit.end <= len(text) for edit in edits)
    edited_offsets = {offset for edit in edits for offset in range(edit.start, edit.end)}
    assert all(prose[offset] == text[offset] for offset in set(range(len(text))) - edited_offsets)


@pytest.mark.parametrize(
    "unit", [*".-_$\\ \n", "{{", "{%", "<a ", "<!--", r"\(", "a.", "a/", "aB", "1,", "a-\n", "f( "]
)
def test_time_is_linear_on_repetitive_input(unit):
    start = time.process_time()
    mask_text("é" + unit * (20_000 // len(unit)) + "@")
    assert time.process_time() - start < 3
