"""Reference tables and raw Google Books files, from the input file to its Parquet part."""

import gzip
import random
from collections import Counter

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.errors import InputError
from beam_jobs.io import text as decoding
from beam_jobs.jobs.count_references import find_references, write_reference_counts
from beam_jobs.readers.ngrams import google_books


@pytest.fixture(scope="module")
def read_counts(tmp_path_factory):
    directory = tmp_path_factory.mktemp("references")

    def read_file(content, name="a.tsv"):
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        write_reference_counts(directory / name, directory / "part")
        totals = Counter()
        for row in pq.read_table(directory / "part").to_pylist():
            totals[row["pattern"], row["ngram"]] += row["frequency"]
        return totals

    return read_file


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 128)
    monkeypatch.setattr(google_books, "_BLOCKS_PER_BATCH", 2)


def compress_text(text):
    return gzip.compress(text.encode(), mtime=0)


VALID_TABLE = "hot_ADJ air_NOUN\t1200\nhot_ADJ tap_NOUN\t6\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv.gz", compress_text(VALID_TABLE)),
        ("a.tsv", "\ufeffNgram\tCount\r\n\r\n" + VALID_TABLE.replace("\n", "\r\n") + "\t\r\n"),
        ("a.tsv", "\ufeff" + VALID_TABLE.upper().rstrip()),
        ("a.txt", '"hot_ADJ air_NOUN"\t"1,200"\t\n hot_ADJ  tap_NOUN \t 6.0\n'),
        ("a.tsv", "Count\tN-gram\tNote\n1.2E+03\thot_ADJ air_NOUN\tseen\n6\thot_ADJ tap_NOUN\t\n"),
        ("a.txt", VALID_TABLE.encode("utf-16")),
        ("a.csv", 'hot_ADJ air_NOUN,"1,200"\nhot_ADJ tap_NOUN,6\n'),
        ("a.csv", "My counts;\n;\nngram;count\n" + VALID_TABLE.replace("\t", ";")),
    ],
    ids=["gzip", "windows", "capitals", "spreadsheet", "other columns", "utf-16", "commas", "title"],
)
def test_table_dialects_give_equal_counts(read_counts, name, content):
    assert read_counts(content, name) == {("J_N", "hot air"): 1200, ("J_N", "hot tap"): 6}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", VALID_TABLE + "\nhot tub\tmany\n", "a.tsv, line 4"),
        ("a.tsv", "hot tub\t1.000\n", "a.tsv, line 1"),
        ("a.tsv", VALID_TABLE + "hot tub\t1999\t12\t7\n", "a.tsv, line 3"),
        ("a.csv", "hot tub,12\nhot air,1,200\n", "a.csv, line 2: expected an n-gram"),
        ("a.tsv", VALID_TABLE.encode("utf-16-le"), "line 1: not text"),
        ("a.gz", compress_text(VALID_TABLE)[:-9], "a.gz: the file is truncated"),
        ("a.tsv", "air\t12\n", "a.tsv has no n-gram"),
        ("a.gz", b"", "a.gz has no n-gram"),
    ],
    ids=["word", "ambiguous", "years", "commas", "utf-16", "truncated", "single words", "empty"],
)
def test_invalid_table_raises_error_with_location(read_counts, name, content, message):
    with pytest.raises(InputError, match=message):
        read_counts(content, name)


def test_table_with_thousands_separators_is_not_detected_as_google_books(read_counts):
    assert read_counts("hot air\t1,200,300\n") == {("untagged", "hot air"): 1_200_300}


def format_version_2(rows):
    return "".join(
        f"{ngram}\t{1900 + age}\t77\t{count}\n" for ngram, volumes in rows for age, count in enumerate(volumes)
    )


def format_version_3(rows):
    return "".join(
        ngram + "".join(f"\t{1900 + age},77,{count}" for age, count in enumerate(volumes)) + "\n"
        for ngram, volumes in rows
    )


both_versions = pytest.mark.parametrize("format_rows", [format_version_2, format_version_3])

COUNTED_NGRAMS = {
    "hot_ADJ air_NOUN": ("J_N", "hot air"),
    "Hot_ADJ Air_NOUN": ("J_N", "hot air"),
    "hot air": ("untagged", "hot air"),
    "12_NUM étages_NOUN": ("CD_N", "12 étages"),
    "pre-cast_VERB concrete_NOUN": ("V_N", "pre-cast concrete"),
    "head_NOUN of_ADP state_NOUN": ("N_of_N", "head of state"),
    "Head Of State": ("untagged", "head of state"),
    "rule of the road": ("untagged", "rule of the road"),
}
SKIPPED_NGRAMS = [
    *("air", "air_NOUN", "hot_ADJ air", "hot air_NOUN", "the_DET air_NOUN", "air_NOUN blows_VERB", "air and water"),
    *("_ADJ_ air_NOUN", "hot _NOUN_", "_NOUN_ _NOUN_", "_START_ air", "air _END_", "air=>hot", "head _ADP_ state"),
    *("head_NOUN of state_NOUN", "head of_ADP state", "rule of _DET_ road", "rule of the_DET road", "rule of hot air"),
    *("rule_NOUN of_ADP the_DET road_NOUN", "rule of the road ahead", '" air', 'air "', '"_. air_NOUN', "! ?", "NA"),
]


@both_versions
def test_only_fully_tagged_and_untagged_ngrams_are_counted(read_counts, format_rows):
    assert read_counts(format_rows((ngram, [3, 4]) for ngram in SKIPPED_NGRAMS)) == {}
    actual = read_counts(format_rows((ngram, [3, 4]) for ngram in [*SKIPPED_NGRAMS, *COUNTED_NGRAMS]))
    assert actual == {key: 7 * forms for key, forms in Counter(COUNTED_NGRAMS.values()).items()}


@both_versions
def test_volume_sums_do_not_depend_on_block_boundaries(read_counts, small_blocks, format_rows):
    volumes = st.lists(st.integers(1, 10**7), min_size=1, max_size=5)

    @settings(max_examples=10)
    @given(
        st.lists(st.tuples(st.sampled_from([*COUNTED_NGRAMS, *SKIPPED_NGRAMS[-6:]]), volumes), min_size=1, max_size=12)
    )
    def check_sums(rows):
        expected = Counter()
        for ngram, years in rows:
            if ngram in COUNTED_NGRAMS:
                expected[COUNTED_NGRAMS[ngram]] += sum(years)
        assert read_counts(format_rows(rows)) == expected

    check_sums()


@both_versions
@pytest.mark.parametrize(
    ("name", "encode_text"),
    [
        ("a.gz", compress_text),
        ("a.gz", lambda text: compress_text(text.rstrip())),
        ("2-00001-of-00589", lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n" * 300),
    ],
    ids=["gzip", "gzip without the last line feed", "windows"],
)
def test_google_books_file_encodings_give_equal_counts(read_counts, small_blocks, format_rows, name, encode_text):
    assert read_counts(encode_text(format_rows([("hot air", [1, 20]), ("Hot air", [300])])), name) == {
        ("untagged", "hot air"): 321
    }


@both_versions
@pytest.mark.parametrize(
    ("invalid_line", "message"),
    [
        (b"hot air\t1999\n", "expected ngram<TAB>year.* got 'hot air<TAB>1999'"),
        (b"air\t1999,many,2\n", "expected ngram"),
        (b"caf\xe9 air\t1999\t1\t1\n", "not UTF-8"),
        (b"hot air\t1999\t5\t1", "the line is unterminated"),
        (b"\0" * 2000 + b"\n", "the line is unterminated"),
    ],
    ids=["short", "word", "latin-1", "truncated", "zeros"],
)
def test_invalid_line_raises_error_with_line_number(
    read_counts, small_blocks, monkeypatch, format_rows, invalid_line, message
):
    monkeypatch.setattr(google_books, "_MAX_LINE_BYTES", 1000)
    with pytest.raises(InputError, match=f"a.tsv, line 31: {message}"):
        read_counts(format_rows([("hot air", [1])] * 30).encode() + invalid_line)


@both_versions
def test_truncated_archive_raises_error_with_file_name(read_counts, small_blocks, format_rows):
    archive = compress_text(
        format_rows((f"word{number}", [1]) for number in random.Random(0).sample(range(10**6), 100))
    )
    with pytest.raises(InputError, match=r"a\.gz: the file is truncated"):
        read_counts(archive[:-20], "a.gz")


def test_total_counts_and_empty_archive_give_no_rows(read_counts):
    assert read_counts(" \t1470,984,10,1\t1472,117652,902,2\t") == read_counts(compress_text(""), "a.gz") == {}


def test_find_references_deduplicates_and_skips_hidden_files(tmp_path):
    for name in ("books/2/b.gz", "books/a.gz", "books/.DS_Store", "books/.git/config", "empty/.keep"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    actual = find_references([tmp_path / "books/a.gz", tmp_path / "books"])
    assert actual == [tmp_path / "books/a.gz", tmp_path / "books/2/b.gz"]
    for name, message in (("empty", "the directory contains no files"), ("gone.tsv", "no such file")):
        with pytest.raises(InputError, match=f"{name}: {message}"):
            find_references([tmp_path / name])
