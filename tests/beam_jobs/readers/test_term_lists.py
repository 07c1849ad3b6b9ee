import pytest

from beam_jobs.errors import InputError
from beam_jobs.readers.term_lists import read_reviewed_terms, read_stop_list, read_term_list


def read_terms(path, content, encoding="utf-8"):
    path.write_bytes(content.encode(encoding))
    return read_term_list(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'term,identifier\r\n"valve, safety",V1\r\n\r\ncafé,\r\n'),
        ("a.csv", "Our terms;;\n;;\nID;Note;Term\nV1;x;valve, safety\n;y;café\n"),
        ("a.csv", "sep=;\nvalve, safety;V1\ncafé\n"),
        ("a.csv", '"valve, safety",V1\ncafé\n'),
        ("a.csv", "valve, safety;V1\ncafé;\n"),
        ("a.csv", '```csv\n# Exported today\n"valve, safety",V1\ncafé\n```\n'),
        ("a.tsv", "label\tcode\nvalve, safety\tV1\ncafé\n"),
        ("a.txt", "valve, safety\tV1\n café \ncafé\n"),
    ],
)
def test_terms_and_identifiers_are_read_in_all_dialects(tmp_path, name, content, encoding):
    assert read_terms(tmp_path / name, content, encoding) == [("valve, safety", "V1"), ("café", None)]


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("stop", ""), ("a.csv", ""), ("a.csv", "Term\n")])
def test_single_column_is_not_split_at_commas(tmp_path, name, header):
    terms = ["1,2-dichloroethane", "valve, safety", "term", '5" pipe', "C#"]
    assert read_terms(tmp_path / name, header + "\n".join(terms)) == [(term, None) for term in terms]


@pytest.mark.parametrize("content", ["Concept,Definition\nheat exchanger,A device\n", "Keyword\nheat exchanger\n"])
def test_header_without_identifier_column_is_not_a_term(tmp_path, content):
    assert read_terms(tmp_path / "a.csv", content) == [("heat exchanger", None)]


@pytest.mark.parametrize(
    "pairs", [[("name", "N1"), ("pump", "P1")], [("pump", "PUMP"), ("CO2", "carbon dioxide"), ("fan", "FAN")]]
)
def test_first_row_of_headerless_table_is_a_term(tmp_path, pairs):
    assert read_terms(tmp_path / "a.csv", "\n".join(map(",".join, pairs))) == pairs


def test_tab_inside_csv_term_is_not_the_delimiter(tmp_path):
    assert read_terms(tmp_path / "a.csv", "fan,F1\nheat\tpump,P1\n") == [("fan", "F1"), ("heat pump", "P1")]


def test_empty_list_has_no_terms(tmp_path):
    assert read_terms(tmp_path / "a.csv", "\n") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,id\nvalve, safety,V1\n", "line 2: 3 fields"),
        ('term,id\n"valve,V1\npump,P1\n', "line 2: a quote"),
        ("valve\npump\nfan,F1\n", "cannot infer whether 'fan,F1'"),
        ("id,english\nEQ-1,heat exchanger\n", "line 1: cannot infer whether 'id', 'english' is a header"),
        ("Begriff;Kennung\nheat exchanger;EQ-1\n", "'Begriff', 'Kennung' is a header"),
        ("Part,Definition\nheat exchanger,A device\n", "is a header"),
        ("Report,\n,\nheat pump,HP-1\n", "'Report' is a title or a term"),
        ("keyword\nheat exchanger\n", "is a header"),
        ("EQ-1,heat exchanger\nEQ-2,pump\n", "'EQ-1' looks like an identifier"),
    ],
)
def test_ambiguous_list_raises_input_error(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_terms(tmp_path / "a.csv", content)


TERMBASE = """<!DOCTYPE martif SYSTEM "missing.dtd" [<!ENTITY file SYSTEM "secret.txt">]>
<martif><text><body><termEntry id="E7">
  <langSet xml:lang="de"><tig><term>Wärmepumpe</term></tig></langSet>
  <langSet xml:lang="en-GB">
    <ntig><termGrp><term>heat <hi>pump</hi></term></termGrp><note>&file;</note></ntig>
    <tig><term>heat-pump</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <tig><term>heat mover</term><termNote type="normativeAuthorization">supersededTerm</termNote></tig>
  </langSet>
</termEntry></body></text></martif>"""


def test_termbase_gives_its_english_terms_and_entry_ids(tmp_path):
    assert read_terms(tmp_path / "a.TBX", TERMBASE, "utf-16") == [("heat pump", "E7")]
    assert read_stop_list(tmp_path / "a.TBX") == ["heat mover"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "concept,status\npump,accepted\n'=SUM,rejected\nfan,unreviewed\n"),
        ("a.csv", "Review of May;;\r\n;;\r\nStatus;Score;Concept\r\n Accept ;1,5;pump\r\nNO;2;=SUM\r\n;3;fan\r\n"),
        ("a.tsv", "term\tstatus\tdecision\npump\tunreviewed\tyes\n=SUM\taccepted\treject\nfan\tunreviewed\n"),
        (
            "a.jsonl",
            '{"concept":"pump","status":"accepted"}\n\n{"concept":"=SUM","status":false}\n{"term":"fan","status":null}',
        ),
    ],
)
def test_reviewed_table_is_a_vocabulary_without_its_rejected_terms(tmp_path, name, content):
    assert read_terms(tmp_path / name, content) == [("pump", None), ("fan", None)]
    assert [entry.status for entry in read_reviewed_terms(tmp_path / name)] == ["accepted", "rejected", "unreviewed"]
    assert read_stop_list(tmp_path / name) == ["=SUM"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "concept,score\npump,1\n", "no header row with the columns 'concept' and 'status'"),
        ("a.csv", "concept,status\npump,accepted\nfan,acepted\n", "line 3: 'fan' has the status 'acepted'"),
        ("a.jsonl", '{"concept": "pump"}', "no row has the field 'status'"),
        ("a.jsonl", "[1]", "line 1: expected an object"),
        ("a.tbx", TERMBASE[:-9], "not well-formed XML"),
        ("a.xml", "<html/>", "not a TBX file"),
        ("a.tbx", TERMBASE.replace("en-GB", "fr"), "xml:lang is English"),
    ],
)
def test_invalid_review_raises_input_error(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_reviewed_terms(tmp_path / name)
