from xml.etree import ElementTree

import pytest
from translate.storage.tbx import tbxfile

from beam_jobs.readers.term_lists import read_reviewed_terms, read_stop_list, read_term_list
from warehouse.output.tbx import DIALECTS, iter_tbx_lines
from warehouse.output.variants import classify_variant
from warehouse.query.terms import Term

TURBINE_VARIANTS = ["wind turbine", "Wind Turbines", "Wind turbine", "wind turbines", "WT"]
TERMS = [
    Term("wind turbine", 2.0, 9, 2, "Q1", TURBINE_VARIANTS, "term", "accepted", "A <b> & c.", "definition", "d1"),
    Term("rotor", 1.0, 4, 1, None, ["rotor", "ROTOR"], "term", "unreviewed", "The rotor turns.", "example", "d2"),
    Term("page", 0.5, 3, 1, None, ["page", "pages"], "term", "rejected"),
]


def render_tbx(dialect):
    return "".join(iter_tbx_lines(TERMS, "c", "termhood", dialect)).encode()


def test_entries_have_definitions_statuses_and_term_types():
    turbine, rotor, _ = ElementTree.fromstring(render_tbx("tbx")).iterfind(".//{*}conceptEntry")
    assert [[child.text for child in section] for section in turbine.iterfind(".//{*}termSec")] == [
        ["wind turbine", "noun", "fullForm", "preferredTerm-admn-sts"],
        ["wind turbines", "noun", "variant", "admittedTerm-admn-sts"],
        ["WT", "noun", "abbreviation", "admittedTerm-admn-sts"],
    ]
    for entry, path, expected in [
        (turbine, "{*}descripGrp/*", {"definition": "A <b> & c.", "source": "d1"}),
        (rotor, ".//{*}termSec/{*}descripGrp/*", {"context": "The rotor turns.", "source": "d2"}),
    ]:
        assert {element.get("type"): element.text for element in entry.iterfind(path)} == expected


def test_translate_toolkit_reads_the_2008_dialect():
    units = tbxfile.parsestring(render_tbx("tbx-2008")).units
    assert [(unit.source, unit.getnotes("definition"), unit.isobsolete()) for unit in units] == [
        ("wind turbine", "A <b> & c.", False),
        ("rotor", "The rotor turns.", False),
        ("page", "", True),
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_export_reads_back_as_a_term_list(tmp_path, dialect):
    path = tmp_path / "terms.tbx"
    path.write_bytes(render_tbx(dialect))
    assert read_term_list(path) == [("wind turbine", "Q1"), ("wind turbines", "Q1"), ("WT", "Q1"), ("rotor", None)]
    assert read_stop_list(path) == ["page", "pages"]
    decisions = [(entry.term, entry.status) for entry in read_reviewed_terms(path)]
    assert decisions == [(term.concept, term.status) for term in TERMS]


@pytest.mark.parametrize(
    ("variant", "concept", "expected"),
    [
        ("HAWTs", "horizontal-axis wind turbine", "abbreviation"),
        ("U.S.", "United States", "abbreviation"),
        ("HFpEF", "heart failure with preserved ejection fraction", "abbreviation"),
        ("rpm", "revolutions per minute", "abbreviation"),
        ("LV dysfunction", "left ventricular dysfunction", "abbreviation"),
        ("Reagan", "Ronald Reagan", "shortForm"),
        ("Heat-Pumps", "heat pump", "variant"),
        ("HEAT PUMPS", "heat pump", "variant"),
        ("America", "United States", "variant"),
        ("CPUs", "CPU", "variant"),
    ],
)
def test_variant_is_classified(variant, concept, expected):
    assert classify_variant(variant, concept) == expected
