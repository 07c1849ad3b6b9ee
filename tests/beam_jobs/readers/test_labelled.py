import gzip
import json
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.errors import InputError
from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from ce_models.documents import AnnotationLevel, Document, LabelledDocument, SpanLabel
from ce_models.text.sentences import split_sentences

CONLL = "The DT O\nheat NN B-PART\nexchanger NN I-PART\n\nZürich NNP B-LOC\n"
BRAT_TEXT = "Café valves.\nThe feed and fuel pumps\nleak."
BRAT = "T1\tPart 0 11\tCafé valves\nR1\tOf Arg1:T1 Arg2:T2\nT2\tPart 26 36\tfuel pumps\n*\tSame T1 T2\n#1\tNote T1\tx\n"
GENIA = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE set SYSTEM "gpml.dtd">
<set><article><articleinfo><bibliomisc>MEDLINE:7</bibliomisc></articleinfo>
<title><sentence><cons><cons>IL-2</cons> gene </cons><!-- note -->&amp; more</sentence></title>
<abstract><sentence/><sentence>
  In <cons><cons>T

  cells</cons></cons>.</sentence></abstract></article>
<article><sentence><cons><w c="*">CD28</w></cons><w c="JJ|NN">-led</w> <w c="(">(</w></sentence></article></set>"""


def read_documents(*paths):
    return list(read_labelled_documents(find_labelled_inputs(list(map(str, paths)))))


def get_surfaces(labelled):
    return [labelled.document.text[start:end] for start, end in labelled.spans]


def get_sentence_words(labelled):
    return [sentence.words for sentence in split_sentences(labelled.document.text, labelled.document.tagging)]


def get_labels(labelled):
    """Return `(surface, type, target)` for each span."""
    return [
        (surface, *labelled.get_label(span))
        for surface, span in zip(get_surfaces(labelled), labelled.spans, strict=True)
    ]


@pytest.fixture
def write_file(tmp_path):
    def write_content(name, content):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write_content


def test_spans_are_sorted_distinct_and_trimmed(write_file):
    content = '{"id": 1, "text": "é valve", "spans": [[1, 7], [0, 2], [2, 7, "PART"]]}\r\n\r\n{"Text": "", "spans": []}'
    path = write_file("a.jsonl.gz", content.encode("utf-16"))
    assert read_documents(path) == [
        LabelledDocument("1", Document("é valve"), [(0, 1), (2, 7)], {(2, 7): SpanLabel("PART")}),
        LabelledDocument(f"{path}:3", Document(""), []),
    ]


def test_prodigy_and_doccano_exports_are_read(write_file):
    rows = [
        {"spans": [{"start": 2, "end": 7, "text": "valve", "label": "PART"}], "answer": "accept", "_input_hash": 1},
        {"spans": [{"start": 0, "end": 1}], "answer": "reject", "_input_hash": 2},
        {"answer": "accept", "_input_hash": 3},
        {"label": [[2, 7, "PART"]]},
        {"entities": [{"id": 9, "start_offset": 2, "end_offset": 7}]},
    ]
    path = write_file("export.json", json.dumps([{"text": "A valve"} | row for row in rows], indent=1))
    assert list(map(get_surfaces, read_documents(path))) == [["valve"], [], ["valve"], ["valve"]]


@pytest.mark.parametrize(
    "row",
    [
        *(
            f'"text": "a valve", "spans": {spans}'
            for spans in ("[[0, 8]]", "[[-1, 2]]", "[[2, 2]]", "[[1, 2]]", "[[0]]", '[["0", "2"]]', "[0, 2]", "[[0, 2")
        ),
        '"text": "a valve"',
        '"text": "a valve", "label": ["positive"]',
        '"text": "a valve", "spans": [{"start": 0}]',
        '"text": "a valve", "spans": [{"start": 0, "end": 5, "text": "valve"}]',
        '"words": ["a"], "terms": [[0, 1, "T"]]',
        '"words": ["a", " "], "terms": [[1, 1]]',
        '"words": ["a"], "tags": ["DT", "NN"], "terms": []',
        '"words": [1], "terms": []',
        '"words": ["a"]',
        '"text": "ab", "spans": [[0, 1]], "span_types": ["PER", "LOC"]',
    ],
)
def test_invalid_json_row_raises_error_with_location(write_file, row):
    with pytest.raises(InputError, match=r"a\.jsonl, line 2: "):
        read_documents(write_file("a.jsonl", f"\n{{{row}}}\n"))


def test_word_rows_give_spans_and_keep_only_penn_tags(write_file):
    row = {"doc": 7, "words": ["IL-2", "\n", "gene", "("], "terms": [[0, 2, "DNA"], [0, 1, ""], [0, 2, "other"]]}
    rows = [row | {"tags": ["NN|JJ", "_SP", "NN", "("]}, row | {"tags": ["NOUN", "SPACE", "NOUN", "PUNCT"]}, row]
    tagged, *others = read_documents(write_file("a.jsonl", "\n".join(map(json.dumps, rows))))
    assert (tagged.doc_id, tagged.document.text, get_surfaces(tagged)) == ("7", "IL-2 gene (", ["IL-2", "IL-2 gene"])
    assert (tagged.document.level, tagged.document.tagging.tags) == (AnnotationLevel.TAGS, ["NN", "NN", "-LRB-"])
    assert [(labelled.document.level, labelled.document.tagging.tags) for labelled in others] == 2 * [
        (AnnotationLevel.TOKENS, ())
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("eng.testb.gz", "-DOCSTART- -X- -X- O\n\n" + CONLL),
        ("a.txt", CONLL.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.tsv", CONLL.replace(" ", "\t").replace("\n", "\t\n").encode("utf-16")),
        ("a.conll", CONLL.replace("\n", "\r").encode("cp1252")),
        ("a.iob", "# sent_id = 1\n#\n" + CONLL.replace(" ", "   ").replace("\n\n", "\n\n \n# a b\n")),
        ("numbered", "1 The DT O\n2 heat NN B\n3 exchanger NN I\n\n1 Zürich NNP B"),
    ],
)
def test_conll_dialects_give_equal_documents(write_file, name, content):
    [labelled] = read_documents(write_file(name, content))
    assert labelled.document.text == "The heat exchanger\n\nZürich"
    assert get_surfaces(labelled) == ["heat exchanger", "Zürich"]
    assert get_sentence_words(labelled) == [["The", "heat", "exchanger"], ["Zürich"]]
    assert labelled.document.tagging.tags == ["DT", "NN", "NN", "NNP"]


def test_conll_splits_documents_and_normalizes_quote_tags(write_file):
    quoting = '" " O\nGo VB O\n" " O\n" " O\nnow RB O\n\nplease UH O\n" " O\n'
    first, second = read_documents(write_file("a.conll", f"{CONLL}-DOCSTART-\n\n-DOCSTART- O\n{quoting}"))
    assert first.doc_id != second.doc_id
    assert second.document.tagging.tags == ["``", "VB", "''", "``", "RB", "UH", "''"]


def encode_labels(scheme, span_type, length, follows_same_type):
    if scheme == "IOB1":
        prefixes = "IB"[follows_same_type] + "I" * (length - 1)
    elif scheme == "IOB2":
        prefixes = "B" + "I" * (length - 1)
    else:
        last, single = {"BIOES": "ES", "BILOU": "LU"}[scheme]
        prefixes = single if length == 1 else "B" + "I" * (length - 2) + last
    return [prefix + span_type for prefix in prefixes]


phrases = st.tuples(
    st.sampled_from([None, "", "-A", "-B"]),
    st.lists(st.sampled_from(["a", "O", "B", "#", "#x", "é", "🙂", "-", "{", "<"]), min_size=1, max_size=3),
)


@settings(max_examples=60)
@given(
    st.lists(st.lists(phrases, min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from(["IOB1", "IOB2", "BIOES", "BILOU"]),
    st.sampled_from([" ", "\t", " x I-NP "]),
)
def test_conll_schemes_round_trip_spans_and_types(tmp_path_factory, sentences, scheme, separator):
    lines = []
    for sentence in sentences:
        previous = None
        for span_type, tokens in sentence:
            labels = (
                "O" * len(tokens)
                if span_type is None
                else encode_labels(scheme, span_type, len(tokens), span_type == previous)
            )
            lines += map(separator.join, zip(tokens, labels, strict=True))
            previous = span_type
        lines.append("")
    path = tmp_path_factory.getbasetemp() / "scheme.conll"
    path.write_text("\n".join(lines), encoding="utf-8")
    [labelled] = read_documents(path)
    assert get_surfaces(labelled) == [
        " ".join(tokens) for sentence in sentences for span_type, tokens in sentence if span_type is not None
    ]
    types = [span_type[1:] or None for sentence in sentences for span_type, _ in sentence if span_type is not None]
    assert [labelled.get_label(span).type for span in labelled.spans] == types
    assert get_sentence_words(labelled) == [
        [token for _, tokens in sentence for token in tokens] for sentence in sentences
    ]
    assert labelled.document.level == AnnotationLevel.TOKENS


@pytest.mark.parametrize("row", ["valve", "valve NN PART", "valve O", "a valve NN O", "#x\tNN\tPART", "\tNN\tB"])
def test_invalid_conll_row_raises_error_with_location(write_file, row):
    with pytest.raises(InputError, match=r"a\.txt, line 6: "):
        read_documents(write_file("a.txt", f"{CONLL}{row}\n").parent)


@pytest.mark.parametrize(
    ("text", "annotations"),
    [
        (BRAT_TEXT, BRAT),
        (BRAT_TEXT.replace("\n", "\r\n").encode("utf-8-sig"), BRAT.replace("\n", "\r\n").encode("cp1252")),
        (BRAT_TEXT.replace("\n", "\r\n"), BRAT.replace("26 36", "27 37")),
        (BRAT_TEXT, BRAT.replace("26 36", "27 37")),
        (BRAT_TEXT.encode("utf-8-sig"), BRAT.replace("0 11", "1 12").replace("26 36", "27 37")),
        (BRAT_TEXT, BRAT.replace("26 36\tfuel pumps", "25 37\t fuel pumps ")),
    ],
)
def test_brat_offsets_may_count_carriage_returns_and_byte_order_mark(write_file, text, annotations):
    [labelled] = read_documents(write_file("a.txt", text), write_file("a.ann.gz", annotations))
    assert get_surfaces(labelled) == ["Café valves", "fuel pumps"]
    assert labelled.document.tagging is None


def test_discontinuous_brat_span_includes_gap(write_file):
    write_file("a.txt", BRAT_TEXT)
    assert get_surfaces(*read_documents(write_file("a.ann", "T1\tPart 17 21;31 36\tfeed pumps"))) == [
        "feed and fuel pumps"
    ]


@pytest.mark.parametrize("line", ["T3\tPart 5 11\tpumps", "T3\tPart 40 90\tk.", "T3\tPart 5\tvalves", "Invalid line"])
def test_invalid_brat_line_raises_error_with_location(write_file, line):
    write_file("a.txt", BRAT_TEXT)
    with pytest.raises(InputError, match=r"a\.ann, line 6: "):
        read_documents(write_file("a.ann", BRAT + line))


def test_genia_files_and_archives_are_read_with_optional_tokens(write_file, tmp_path):
    plain, merged = read_documents(write_file("genia.xml", GENIA))
    assert (plain.doc_id, plain.document) == ("7", Document("IL-2 gene & more\n\nIn T cells."))
    assert get_surfaces(plain) == ["IL-2", "IL-2 gene", "T cells"]
    assert (get_surfaces(merged), get_sentence_words(merged)) == (["CD28"], [["CD28", "-led", "("]])
    assert merged.document.tagging.tags == ["JJ", "JJ", "-LRB-"]

    with tarfile.open(tmp_path / "genia.tgz", "w:gz") as archive:
        archive.add(tmp_path / "genia.xml", "corpus/genia.xml")
    assert [labelled[1:] for labelled in read_documents(tmp_path / "genia.tgz")] == [plain[1:], merged[1:]]
    assert read_documents(tmp_path) == [plain, merged]
    with pytest.raises(InputError, match="truncated or corrupt"):
        read_documents(write_file("cut.tgz", (tmp_path / "genia.tgz").read_bytes()[:200]))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<sentence><cons>&inner;</cons></sentence>", "entity &inner;"),
        ("<sentence><cons>&outer;</cons></sentence>", "entity &outer;"),
        ("<sentence><cons> </cons></sentence>", "contains no text"),
        ("<cons>gene</cons>", "outside any"),
        ("<sentence><cons>gene</sentence>", "malformed XML"),
    ],
)
def test_invalid_xml_raises_error_without_expanding_entities(write_file, body, message):
    entities = f'<!ENTITY inner "gene"><!ENTITY outer SYSTEM "{write_file("other.txt", "gene")}">'
    with pytest.raises(InputError, match=rf"a\.xml, line 2: .*{message}"):
        read_documents(write_file("a.xml", f"<!DOCTYPE set [{entities}]>\n<set>{body}</set>"))


@pytest.mark.parametrize("key", ["label", "labels", "entities"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32-le"])
def test_doccano_offsets_count_utf16_units_or_code_points(write_file, key, encoding):
    def make_row(prefix, surface, suffix):
        start = len(prefix.encode(encoding)) // len("a".encode(encoding))
        span = {"start_offset": start, "end_offset": start + len(surface)}
        return json.dumps({"text": prefix + surface + suffix, key: [span if key == "entities" else [*span.values()]]})

    # The first row fits both ways, so the other rows decide.
    rows = [
        ("🔧🔧🔧🔧 ", "fan", " hub"),
        ("🔧🔧🔧 the ", "gearbox", " at noon"),
        ("🔧 ", "pump", ""),
        ("A ", "pipe", " 🔧"),
    ]
    path = write_file("a.jsonl", "\n".join(make_row(*row) for row in rows))
    assert list(map(get_surfaces, read_documents(path))) == [[surface] for _, surface, _ in rows]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1\tIn\tO\tO\n2\tReal\tB-ORG\tO\n3\tMadrid\tI-ORG\tB-LOC\n", ["Real Madrid", "Madrid"]),
        ("# text = In Oslo\n1\tIn\tO\t-\t-\n2\tOslo\tB-LOC\t-\tanna\n", ["Oslo"]),
        ("EU NNP B-NP B-ORG\nrejects VBZ B-VP O\ncalls NNS B-NP O\n", ["EU"]),
    ],
    ids=["GermEval", "Universal NER", "CoNLL-2003"],
)
@pytest.mark.parametrize("name", ["a.iob2", "a.tsv"])
def test_conll_label_columns_are_found(write_file, name, content, expected):
    assert list(map(get_surfaces, read_documents(write_file(name, content)))) == [expected]


def test_doc_bin_gives_entities_and_positive_span_groups(write_file):
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    bare = Doc(Vocab(), ["Yahoo", "!", "Mail", "works", ".", "Yes", "\n\n", "Go"], ents=["B-A", "I-A", "I-A", *"OOOOO"])
    bare.spans["sc"] = [bare[0:1], bare[0:3], bare[5:7]]
    bare.spans["incorrect_spans"] = [bare[3:4]]
    tagged = Doc(Vocab(), ["Go", "on", "now"], tags=["VB", "RP", "RB"], sent_starts=[True, False, True])
    first, second = read_documents(write_file("a.spacy", DocBin(docs=[bare, tagged]).to_bytes()))
    assert get_surfaces(first) == ["Yahoo", "Yahoo ! Mail", "Yes"]
    assert (get_sentence_words(first), first.document.level) == (
        [["Yahoo", "!", "Mail", "works", "."], ["Yes"], ["Go"]],
        1,
    )
    assert (get_sentence_words(second), second.document.tagging.tags) == ([["Go", "on"], ["now"]], ["VB", "RP", "RB"])
    with pytest.raises(InputError, match=r"b\.spacy: .*not a spaCy DocBin"):
        read_documents(write_file("b.spacy", "text"))


@pytest.mark.parametrize(
    ("spans", "span_type", "target"),
    [
        ([[2, 7]], None, None),
        ([[2, 7, ""]], None, None),
        ([[2, 7, {"score": 1}]], None, None),
        ([[2, 7, 0]], "0", None),
        ([[1, 7, "PART"], [2, 7, "TOOL"]], "PART", None),
        ([{"start": 2, "end": 7, "label": "PART", "kb_id": "Q185113"}], "PART", "Q185113"),
        ([{"start_char": 2, "end_char": 7, "type": "term", "entity": "Valve"}], "term", "Valve"),
        ([{"start": 2, "end": 7, "target": "Valve"}, [2, 7, "PART"]], "PART", "Valve"),
    ],
)
def test_json_spans_keep_type_and_target(write_file, spans, span_type, target):
    [labelled] = read_documents(write_file("a.jsonl", json.dumps({"text": "A valve", "spans": spans})))
    assert get_labels(labelled) == [("valve", span_type, target)]
    assert bool(labelled.labels) == bool(span_type or target)


def test_json_terms_keep_type(write_file):
    row = {"words": ["IL-2", "gene"], "terms": [[0, 1, "DNA"], [0, 0], [0, 1, "other"]]}
    assert get_labels(*read_documents(write_file("a.jsonl", json.dumps(row)))) == [
        ("IL-2", None, None),
        ("IL-2 gene", "DNA", None),
    ]


def test_conll_keeps_types_of_nested_columns(write_file):
    content = "1\tReal\tB-ORG\tO\n2\tMadrid\tI-ORG\tB-LOC\n3\tMadrid\tB-ORG-part\tB-LOC\n"
    assert get_labels(*read_documents(write_file("a.conll", content))) == [
        ("Real Madrid", "ORG", None),
        ("Madrid", "LOC", None),
        ("Madrid", "ORG-part", None),
    ]


def test_brat_keeps_types_and_normalization_targets(write_file):
    write_file("a.txt", BRAT_TEXT)
    normalizations = (
        "N1\tReference T2 Wikipedia:534366\tFuel pump\nN2\tReference T2 Other:1\tx\nN3\tReference E1 a:b\tx\n"
    )
    assert get_labels(*read_documents(write_file("a.ann", normalizations + BRAT))) == [
        ("Café valves", "Part", None),
        ("fuel pumps", "Part", "Wikipedia:534366"),
    ]


def test_genia_keeps_semantic_class_of_outermost_term(write_file):
    xml = (
        '<set><sentence><cons sem="G#protein_molecule"><cons sem="G#other">IL-2</cons></cons> in '
        '<cons sem="(AND G#cell_type G#cell_line)"><cons>B</cons> and T cells</cons></sentence></set>'
    )
    assert get_labels(*read_documents(write_file("a.xml", xml))) == [
        ("IL-2", "protein_molecule", None),
        ("B", None, None),
        ("B and T cells", "cell_type", None),
    ]


def test_doc_bin_keeps_labels_and_knowledge_base_ids(write_file):
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), ["Oslo", "Acme", "pump", "valve"])
    doc.ents = [Span(doc, 0, 1, "GPE", kb_id="Q585"), Span(doc, 1, 2, "ORG", kb_id="NIL")]
    doc.spans["sc"] = [Span(doc, 0, 1, "CITY"), Span(doc, 2, 3, "PART", kb_id="Q134574"), doc[3:4]]
    assert get_labels(*read_documents(write_file("a.spacy", DocBin(docs=[doc]).to_bytes()))) == [
        ("Oslo", "GPE", "Q585"),
        ("Acme", "ORG", None),
        ("pump", "PART", "Q134574"),
        ("valve", None, None),
    ]


def test_directory_fingerprint_covers_only_labelled_files(write_file, tmp_path):
    others = {"README": "Plan B", "annotation.conf": "[entities]", "prose.txt": "Some prose.", "meta.json": '{"a": 1}'}
    for name, content in (others | {"terms.tsv": "valve\tTerm", "logo.png": b"\x89PNG\0\0\0\0", "empty": ""}).items():
        write_file(name, content)
    with pytest.raises(InputError, match="found no labelled file"):
        read_documents(tmp_path)

    files = (write_file("a.ann", BRAT), write_file("part2", CONLL), write_file("part10", CONLL))
    with pytest.raises(InputError, match=r"a\.txt is missing"):
        read_documents(tmp_path)
    write_file("a.txt", BRAT_TEXT)
    inputs = find_labelled_inputs([str(tmp_path), str(tmp_path / "*"), str(tmp_path / "README")])
    assert inputs.files == files
    write_file("prose.txt", "Other prose.")
    assert find_labelled_inputs([str(tmp_path)]).fingerprint == inputs.fingerprint
    write_file("a.txt", BRAT_TEXT + " Badly.")
    assert find_labelled_inputs([str(tmp_path)]).fingerprint != inputs.fingerprint


def test_unreadable_explicit_file_raises_error(write_file, tmp_path):
    with pytest.raises(InputError, match=r"none\.jsonl: no such file"):
        read_documents(tmp_path / "none.jsonl")
    with pytest.raises(InputError, match=r"prose\.txt: the file contains no labels"):
        read_documents(write_file("prose.txt", "Some prose."))
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark"):
        read_documents(write_file("a.conll", CONLL.encode("utf-16-le")))
