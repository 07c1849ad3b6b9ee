"""A small valid input of each format, with syntax tokens of that format for the mutator to insert."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from datetime import datetime
from decimal import Decimal
from importlib.resources import files
from typing import NamedTuple
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq

from tests.document_files import IMAGE, build_docx, build_pdf, draw_lines, draw_text, format_paragraph, format_run


class Sample(NamedTuple):
    name: str
    content: bytes
    tokens: list[bytes]


def _make_sample(name: str, content: str | bytes, tokens: str = "") -> Sample:
    """`tokens` are separated by spaces. "␣" stands for a space within a token."""
    data = content.encode() if isinstance(content, str) else content
    return Sample(name, data, [token.replace("␣", " ").encode() for token in tokens.split(" ") if token])


_WIKITEXT = """{{Infobox weir|name=[[A|b]]|height={{convert|3|m}}}}
A '''weir''' ({{IPAc-en|w|r}}; {{lang|de|Wehr}}) holds [[river]]s at {{convert|2|to|4|m|ft|adj=on}}.<ref>x</ref>
== Uses ==
* [[File:a.jpg|thumb|A [[lock]].]] [[wikt:sluice|Sluices]], [http://a.b a page] &amp; <math>x</math><!-- c -->
{| class=a
| [[cell]] || {{frac|1|2}}
|}
{{HMS|Tern|1927|6}} sank {{birth date|1781|6|9}} at {{coord|1|2|N|3|4|E}}, {{val|1|2|e=3|u=m}}; {{as of|2001|5}}.
<nowiki>[[a]]</nowiki> {{nihongo|paper|紙|kami}} against {{team|[[Leeds|x]]}} ''Ann'''s [[:Category:Weirs]]
== See also ==
"""
_WIKITEXT_TOKENS = (
    "[[ ]] [ ] | {{ }} {{{ }}} = : # '' ''' \n \n\n \n* \n== ==\n \n{| \n|} \n| || ( ) ; , ␣ % %0A %5B _ [[a]] [[a| "
    "[[:]] [[File: [[de: [[#x]] [http://a␣ <ref> </ref> <ref␣ <br> <p> <table> </table> <nowiki> </nowiki> <nowiki/> "
    "<!-- --> <math> </math> <poem> </poem> <sup> &nbsp; &#91; &#1; &#10; &#xD800; &#x110000; &shy; __TOC__ {{x}} "
    "{{nobr| {{convert| {{quote| {{ubl| {{ill| {{ship| {{formatnum: {{frac| {{coord| {{date| {{dts| {{!}} {{sp}} "
    "{{harvtxt {{harvp| {{MS| {{NZ$| {{val| {{chem2| |1= |to| |e6m |abbr=on"
)
_JSON_TOKENS = (
    '{ } [ ] , : "id": "text": "title": null true NaN 1.5 1e400 \\ \\" \\ud800 \\u0000 {} [] "" {"$oid":1} \n'
)
_XML_TOKENS = '< > </ /> <!-- --> <![CDATA[ ]]> &amp; &x; &#0; <?x?> <!DOCTYPE␣a> xmlns:a="b"␣'
_PAGE = (
    "<page><title>{0}</title><ns>0</ns><id>{1}</id>{2}"
    "<revision><timestamp>2020-01-01T00:00:00Z</timestamp><text>{3}</text></revision></page>\n"
)
_DUMP = (
    "<mediawiki><siteinfo><base>https://a.example/wiki/Main</base><case>first-letter</case>"
    '<namespaces><namespace key="6">File</namespace></namespaces></siteinfo>\n'
    + _PAGE.format("Weir", 1, "", escape(_WIKITEXT[:200]))
    + _PAGE.format("Dam", 2, '<redirect title="Weir"/>', "#REDIRECT [[Weir]]")
    + "</mediawiki>\n"
)
_GENIA = (
    "<set><article><bibliomisc>MEDLINE:1</bibliomisc><sentence><cons sem='G#part'><w c='NN'>gear</w> "
    "<cons><w c='*'>pump</w></cons><w c='NNS'>s</w></cons> <w c='VB'>fail</w></sentence>"
    "<sentence>A <cons>weir</cons>.</sentence></article></set>"
)
_JSON_LINES = '{"id": 1, "text": "A weir.", "title": "W", "a": {"b": [1.5]}}\n{"id": "b", "text": "Café \\"x\\""}\n' * 2
_CSV = 'Title\n\nid,text,year\n1,"A ""weir"",\nholds",2001\n2,A pump.,\n3.0,"x",7\n'
# Most mutations of the example file break its syntax. Most of this one is inside strings, so they reach validation.
_CONFIG = (
    "workspace = '''data/workspaces/the workspace of the scheduled runs'''\n[corpora.a]\n"
    "paths = '''archive/quarterly reports/2020 and later/**/report-*.jsonl.gz'''\n"
)
_ENTERPRISE_ROWS = (
    '{"identifier": 1, "name": "Weir", "abstract": "A weir.", "version": {"identifier": 7}, '
    '"article_body": {"wikitext": "A [[weir]] holds.", "html": "<p>A weir.</p>"}}\n'
    '{"identifier": 2, "name": "Dam", "abstract": "A dam.", "version": {"identifier": 8}, '
    '"article_body": {"html": "<p>A dam.</p>"}, "event": {"type": "update"}}\n'
    '{"identifier": 3, "name": "Lock", "version": {"identifier": 9}, '
    '"sections": [{"type": "section", "has_parts": [{"type": "paragraph", "value": "A lock."}]}]}\n'
)
_TBX = (
    '<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry id="c1"><note>n</note><langSec xml:lang="en">'
    '<termSec><term>heat pump</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termSec>'
    "<termSec><term>HP</term><usageStatus>deprecated</usageStatus></termSec></langSec></conceptEntry></body></text></tbx>"
)
_PROSE = (
    "Marta Okonkwo of Norvik Holdings Inc. in the U.S. checked the air control valve (ACV) and a "
    "heat ex-\nchanger[12]. Okonkwo said the ACVs hold Ca2+ and N,N-dimethylformamide.\n\n- AT&amp;T pumps\n"
    "- read_csv\thttps://a.example/b $x_i$ {{< note >}} <b>Apple</b> apples"
)
_PROSE_TOKENS = (
    "( ) [ ] (ACV) ACV ,␣or␣ Inc. Mr.␣ U.S. 's s' - -\n \u00ad \n\n \n-␣ \t ␣␣␣ ␣ . , & &amp; &#0; < > {{ }} "
    "$ \\ \\( / @ _ = + http:// a. pump␣ Pump␣ of␣ the␣ Ohio␣ 12␣ ¹² α ﬁ İ ß"
)
BRAT_TEXT = "The heat exchanger and feed and fuel pumps.\nA weir."
DELTA_DATA_PATH = "part-0.parquet"


def build_parquet() -> bytes:
    columns = {
        "id": [Decimal("1.0"), Decimal("2.5"), None],
        "text": pa.array(["A weir.", "A pump.", None]).dictionary_encode(),
        "seen": [datetime(2020, 1, 1)] * 3,
        "more": [{"tags": ["a"], "at": datetime(2020, 1, 1), "raw": b"\xff"}] * 3,
    }
    pq.write_table(pa.table(columns), sink := io.BytesIO(), compression="none", row_group_size=2, store_schema=False)
    return sink.getvalue()


def _build_doc_bin() -> bytes:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), words=["A", "gear", "pump", "."], ents=["O", "B-P", "I-P", "O"])
    return DocBin(docs=[doc]).to_bytes()


def _build_archive(member_name: str, content: str) -> bytes:
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo(member_name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content.encode()))
    return sink.getvalue()[:2048]


def make_wikitext_samples() -> list[Sample]:
    return [_make_sample("page", _WIKITEXT, _WIKITEXT_TOKENS), _make_sample("fragment", "a [[b]] c", _WIKITEXT_TOKENS)]


def make_corpus_samples() -> list[Sample]:
    dump_tokens = (
        f"{_XML_TOKENS} <page> </page> <revision> <id> <ns>1</ns> <text/> <redirect/> <timestamp> <base>http://["
    )
    front_matter_tokens = (
        "--- +++ \n--- title: title␣=␣ &a *a !!binary !!set !!timestamp ? 2020-13-45 .inf 0x 1:2 <<: [ { ␣␣ -␣"
    )
    return [
        _make_sample("a.jsonl", _JSON_LINES, _JSON_TOKENS),
        _make_sample("a.json", '[\n {"text": "A {weir}",\n  "id": 1},\n {"text": "\\\\", "a": [{}]}\n]', _JSON_TOKENS),
        _make_sample("a.csv", _CSV, '" "" , ; \n sep=; text id \t |'),
        _make_sample("a.tsv", 'text\tid\nA 5" pipe\t1\n"A\npump"\t2\nA weir\t3\n', '" \t \n text sep='),
        _make_sample("one.csv", 'text\nA weir, a pump\nA weir, a pump\n"x"\n', '" , \n sep=| sep=" sep=é'),
        _make_sample("wide.csv", _CSV.encode("utf-16")),
        _make_sample("a.parquet", build_parquet()),
        _make_sample("a.txt", "A weir.\r\n\r\nCafé"),
        _make_sample(
            "a.md",
            "---\ntitle: A\ndate: 2020-01-01\ntags: [a, {1: b}]\n---\n# H\n\n*a* [b](c)[^1]\n\n|a|\n|-|\n\n[^1]: x",
            f"{front_matter_tokens} * > ``` [ ]( [^ | <div>",
        ),
        _make_sample(
            "toml.md",
            '+++\ntitle = "A"\nat = 2020-01-01T00:00:00Z\nt = 10:00:00\n[a]\nb = 1\n+++\nx',
            front_matter_tokens,
        ),
        _make_sample(
            "a.html",
            '<meta charset="koi8-r"><title>é</title><h1>A<br>b</h1><p>c &amp; <script>d</script><nav>e</nav>',
            f"{_XML_TOKENS} <p> <title> <h1> <svg> <plaintext> <frameset> "
            "charset=idna␣ charset=utf-7␣ charset=hex␣ &#xD800;",
        ),
        _make_sample("a.xml", _DUMP, dump_tokens),
        _make_sample("a.xml.bz2", bz2.compress(_DUMP[:300].encode()) + bz2.compress(_DUMP[300:].encode())),
        _make_sample("a.xml.gz", gzip.compress(_DUMP.encode(), mtime=0)),
        _make_sample("a.jsonl.gz", gzip.compress(_JSON_LINES.encode(), mtime=0)),
        _make_sample("a.csv.xz", lzma.compress(_CSV.encode())),
        _make_sample("enterprise.ndjson", _ENTERPRISE_ROWS, f'{_JSON_TOKENS} "article_body": "has_parts": "delete"'),
        _make_sample("a_namespace_0.tar.gz", gzip.compress(_build_archive("a.ndjson", _ENTERPRISE_ROWS), mtime=0)),
    ]


def make_versioned_row_samples() -> list[Sample]:
    """Rows with the nested text field `fields.body`, and the version column `updated`."""
    versions = ["2024-01-31T13:00:00+01:00", "31.1.2024 9:05", "Jan 31, 2024 1:05 PM", "v1.10.2", "1704067200.5"]
    versions.append("Wed, 31 Jan 2024 13:00:00 +0100")
    rows = [json.dumps({"id": 1, "updated": version, "fields": [{"body": "A weir."}]}) for version in versions]
    table = "\n".join(["id\tfields.body\tupdated", *(f"1\tA weir.\t{version}" for version in versions)])
    date_tokens = "0 00 99 9999 - + : . / T Z ␣ e PM UTC +23:59 0001-01-01 9999-12-31"
    return [
        _make_sample("a.jsonl", "\n".join(rows), f'{_JSON_TOKENS} {date_tokens} "fields": "body": {{"$date":'),
        _make_sample("a.tsv", table, date_tokens),
    ]


def build_delta_commit(values: str) -> str:
    """Return the first commit of a table. Each line of `values` has a column, its type and any partition value."""
    columns = [line.split("\t") for line in values.split("\n") if line]
    fields = [{"name": name, "type": "".join(rest[:1]), "nullable": True, "metadata": {}} for name, *rest in columns]
    partition_values = {column[0]: column[2] for column in columns if len(column) > 2}
    metadata = {"id": "a", "format": {"provider": "parquet", "options": {}}, "configuration": {}}
    metadata["schemaString"] = json.dumps({"type": "struct", "fields": fields})
    added_file = {"path": DELTA_DATA_PATH, "size": 1, "modificationTime": 1, "dataChange": True}
    actions = [
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
        {"metaData": metadata | {"partitionColumns": list(partition_values)}},
        {"add": added_file | {"partitionValues": partition_values}},
    ]
    return "\n".join(map(json.dumps, actions))


def make_delta_log_samples() -> list[Sample]:
    """Most mutations of a commit corrupt its JSON, so the values for `build_delta_commit` are also mutated."""
    values = "id\tdecimal(2,1)\ntext\tstring\nsite\tstring\tNorth mill 7\nday\tdate\t2024-01-31"
    columns = ["a\tbinary\tab", "b\tdouble\tNaN", "c\tdecimal(38,2)\t1.50", "d\ttimestamp\t9999-12-31␣23:59:59"]
    columns += ["title\tinteger\t1", "e\tdate\t0000-01-01", "f\tboolean\ttrue", "Text\tstring\ta"]
    return [
        _make_sample("a.json", build_delta_commit(values), "null %00 %2F ../ / 0 9 - text id \n"),
        _make_sample("a.values", values, " ".join(f"\n{column}\n" for column in columns)),
    ]


def make_text_samples() -> list[Sample]:
    return [_make_sample("prose", _PROSE, _PROSE_TOKENS)]


def make_dated_text_samples() -> list[Sample]:
    """Lines of a date, a tab and a text."""
    sentences = _PROSE.replace("\n", " ").split(". ")
    lines = [f"2024-0{1 + index % 3}-15\t{sentences[index % len(sentences)]} {index}." for index in range(6)]
    return [_make_sample("rows", "\n".join(lines), f"{_PROSE_TOKENS} 0000- 9999- Q5 W60")]


def make_document_samples() -> list[Sample]:
    """The content of a PDF page and of a Word body is mutated before it is packed. Most other mutations corrupt it."""
    sentence = "The gear pump moves oil between two gears, and a valve limits its pres-"
    page = [draw_text("Manual 1", 72, 40), *draw_lines([sentence[:30], sentence[31:]] * 2), draw_text("1", 300, 760)]
    page += draw_lines(["sure of the oil in the pump.", "• A weir and a gear pump"] * 2, x=330)
    body = format_paragraph(format_run("A weir") + format_run("2", '<w:vertAlign w:val="superscript"/>'), "Title")
    article = f"<h1>A<a href='#a'>#</a></h1><p>{sentence * 4}<sup><a href='#1'>1</a></sup></p><ul><li>b</ul>" * 2
    return [
        _make_sample("a.pdf", build_pdf([page, [IMAGE]], title="A"), "obj 0␣R << >> /Encrypt /Rotate␣90 /Kids [ ]"),
        _make_sample(
            "a.page", "\n".join(page), "BT ET Tj Tm ( ) 0␣ -1␣ 99999999␣ .0001␣ \\250 \\255 \\0 - 0␣Tz␣ 9␣Tc␣ 5␣Ts␣"
        ),
        _make_sample("a.docx", build_docx(body)),
        _make_sample("stored.docx", build_docx(body, compression=zipfile.ZIP_STORED), "PK .xml ../"),
        _make_sample("a.body", body, f"{_XML_TOKENS} <w:p> </w:p> <w:p/> <w:del/> <w:br/> <w:vanish/> <w:t>a</w:t>"),
        _make_sample(
            "a.html",
            f"<title>A | B</title><div role='dialog'>c</div><main>{article}</main><footer>d</footer>",
            "<p> </p> <a␣href=#> </a> <sup> </sup> <span> </span> <main> <footer> <br> <pre> <table><td> <img> <div> "
            "<b␣style='display:none'> <a␣class=tag> <figure> [ 1, cookie-",
        ),
        _make_sample(
            "a.mdx",
            'import A from "a";\n\n!!! note "B"\n\n    c {{< d text="e" >}} `f`\n\n:::tip\n'
            "<Tab a={{b: 1}}>\n  g\n</Tab>\n:::\n```{note}\n{% if h %}i{: .j}{% endif %}\n```\n",
            '{{< >}} {{% %}} {% %} {{ }} { } {/* {# {: \n \n\n ␣␣␣␣ ``` ` ::: \n!!!␣a\n <Tab␣ </Tab> /> " = > import␣ '
            "\nexport␣{ \nimport␣a {%␣highlight␣%} {{<␣/highlight␣>}} {a}` [! codelang=",
        ),
    ]


def make_labelled_samples() -> list[Sample]:
    json_tokens = (
        f'{_JSON_TOKENS} "spans": "words": "terms": "tags": "answer": "accept" "start": "label": "target": 0 99'
    )
    return [
        _make_sample(
            "a.jsonl",
            '{"id": 1, "text": "A gear pump.", "spans": [[2, 11, "P"], {"start": 7, "end": 11, "target": "P"}]}\n',
            json_tokens,
        ),
        _make_sample(
            "typed.jsonl",
            '{"text": "Ann left Ohio.", "spans": [[0, 3], [9, 13]], "span_types": ["person", null], '
            '"span_entities": [null, "Ohio"]}\n',
            f'{json_tokens} "span_types": "span_entities": "NIL"',
        ),
        _make_sample(
            "b.jsonl", '{"words": ["A", "weir"], "tags": ["DT", "NN"], "terms": [[1, 1, "P"]]}\n', json_tokens
        ),
        _make_sample(
            "a.conll", '-DOCSTART- -X- O\n\nA DT O\ngear NN B-P\npump NN I-P\n\n" " O\n', "B I- O # \t \n\n 1␣"
        ),
        _make_sample(
            "a.ann",
            "T1\tP 4 18\theat exchanger\nT2\tP 23 27;37 42\tfeed pumps\nR1\tx\nN1\tReference T1 a:b\tx\n",
            "T N ; \t 0 99",
        ),
        _make_sample(
            "a.xml", _GENIA, f"{_XML_TOKENS} <cons> </cons> <w> </w> <sentence> </sentence> <article> <cons/>"
        ),
        _make_sample("a.tar", _build_archive("a.xml", _GENIA)),
        _make_sample("a.spacy", _build_doc_bin()),
    ]


def make_term_list_samples() -> list[Sample]:
    tokens = '" , ; \t \n term id sep=; sep=" - ( +'
    return [
        _make_sample("a.csv", 'Terms\n\nterm,identifier\n"valve, safety",V-7\nheat pump,\n', tokens),
        _make_sample("b.csv", "heat pump;HP-1\nweir;W\n", tokens),
        _make_sample("a.txt", "heat pump\tHP-1\nC++\n", tokens),
    ]


def make_reviewed_term_samples() -> list[Sample]:
    rows = '{"concept": "heat pump", "status": "accepted", "concept_key": "a"}\n{"term": "weir", "status": false}\n'
    tbx_tokens = f'{_XML_TOKENS} <term> </term> <term/> <termSec/> <a:b/> <hi>a</hi> xml:lang="fr"␣ <?a␣b?> <!--a-->'
    return [
        _make_sample("a.csv", "concept,score,status,concept_key\n'=a,1,accepted,a\nweir,2,no,\n", "\" , ; \n ' status"),
        _make_sample("a.jsonl", rows, f'{_JSON_TOKENS} "status": "term":'),
        _make_sample("a.tbx", _TBX, tbx_tokens),
        _make_sample("entity.tbx", f'<!DOCTYPE tbx [<!ENTITY x "y">]>{_TBX}', tbx_tokens),
        _make_sample("a.tbx.gz", gzip.compress(_TBX.encode(), mtime=0)),
    ]


def make_anchor_samples() -> list[Sample]:
    tokens = '\t \n , ; " # _ 0 1e14 anchor title count'
    return [
        _make_sample("a.tsv", 'anchor\ttitle\tcount\nMercury\tMercury_(planet)#a\t4,120\n"A ""b"""\tB\t1\n', tokens),
        _make_sample("a.csv", 'weir,Weir,3\n"Paris, Texas",Paris,1\n', tokens),
    ]


def make_redirect_samples() -> list[Sample]:
    return [_make_sample("a.jsonl", '{"from": "USA", "to": "United_States"}\n' * 2, _JSON_TOKENS)]


def make_keyphrase_samples() -> list[Sample]:
    rows = '{"id": 1, "title": "A", "text": "A weir.", "keyphrases": ["weir"]}\n{"abstract": "b", "keywords": "a; b"}\n'
    return [_make_sample("a.jsonl", rows, f'{_JSON_TOKENS} "keyphrases": ;')]


def make_reference_samples() -> list[Sample]:
    tokens = "\t \n ␣ _NOUN of , 1999 1e14 ngram count"
    return [
        _make_sample("a.tsv", "ngram\tcount\nheat_NOUN pump_NOUN\t5,429\nrule of the road\t310\n", tokens),
        _make_sample("version-2", "heat pump\t1999\t5\t3\nheat pump\t2000\t5\t4\na_ADJ b_NOUN\t2000\t1\t1\n", tokens),
        _make_sample("version-3", "heat pump\t1999,5,3\t2000,5,4\nhead of state\t2000,1,1\n", tokens),
        _make_sample("a.tsv.gz", gzip.compress(b"heat pump\t5\n", mtime=0)),
    ]


def make_vector_samples() -> list[Sample]:
    return [_make_sample("a.vec", "2 3\nweir 0.1 -2 3e-2\na b 1 2 3\n", "␣ \n nan 1e9 <pad> <unk>")]


def make_config_samples() -> list[Sample]:
    example = files("flows.orchestration").joinpath("example.toml").read_text(encoding="utf-8")
    settings = "\n".join(line.partition("#")[0] for line in example.splitlines() if line.partition("#")[0])
    tokens = '\n = " [ ] { } . * / - + ~ ~x/ \\u0000 true nan 999999w L # \n[gc]\n interval="1s"\n model= paths='
    return [_make_sample("conceptmill.toml", settings, tokens), _make_sample("strings.toml", _CONFIG, tokens)]
