"""`ngrams --reference` with raw Google Books files."""

import gzip
import shutil

import pytest

FREQUENCIES = "SELECT ngram, reference_frequency FROM ngrams WHERE reference_frequency > 0 ORDER BY ALL"
TOTAL_COUNTS = " \t1470,984,10,1\t1472,117652,902,2\t"


@pytest.fixture
def books_directory(cli, example_dump, tmp_path):
    cli("ingest", example_dump, "--limit", 2)
    directory = tmp_path / "books"
    directory.mkdir()
    (directory / "2-00001.gz").write_bytes(gzip.compress(b"brass_NOUN band_NOUN\t1990,50,4\t1991,70,5\n"))
    (directory / "2gram-punctuation").write_text('! "\t1990\t5\t3\n')
    (directory / "4gram-ru").write_text("rule of the road\t1990\t9\t2\nrule of the road\t1991\t9\t6\n")
    (directory / "totalcounts-2").write_text(TOTAL_COUNTS)
    return directory


def test_reference_counts_persist_after_source_files_are_deleted(cli, books_directory, example_dump, tmp_path):
    table = tmp_path / "table.tsv"
    table.write_text("brass_NOUN band_NOUN\t100\nbrass_NOUN tack_NOUN\t3\n")
    expected = [("brass band", 109), ("brass tack", 3), ("rule of the road", 8)]
    cli("ngrams", "--reference", books_directory, table)
    assert cli.sql(FREQUENCIES) == expected

    shutil.rmtree(books_directory)
    cli("gc")
    cli("ingest", example_dump, "--limit", 4)
    assert "5 reference files" in cli("ngrams").stderr
    assert cli.sql(FREQUENCIES) == expected
    assert cli.sql("SELECT max(frequency) > 0 FROM ngrams") == [(True,)]

    cli("ngrams", "--reference", "none")
    assert cli.sql(FREQUENCIES) == []


def test_run_resumes_after_invalid_reference_is_fixed(cli, books_directory):
    (books_directory / "z").write_text("hot air\t1990\t5\t3\nhot air\t1991\n")
    assert f"{books_directory / 'z'}, line 2" in cli.get_error("ngrams", "--reference", books_directory)
    inodes = {part: part.stat().st_ino for part in cli.workspace.glob("parts/ngram_counts/*.parquet")}
    assert len(inodes) >= 4

    (books_directory / "z").write_text("hot air\t1990\t5\t3\n")
    cli("ngrams", "--reference", books_directory)
    assert ("hot air", 3) in cli.sql(FREQUENCIES)
    assert all(part.stat().st_ino == inode for part, inode in inodes.items())


def test_unusable_references_report_reasons(cli, books_directory):
    (books_directory / "1gram").write_text("air_NOUN\t1990\t5\t3\n")
    files = [books_directory / name for name in ("1gram", "2gram-punctuation", "totalcounts-2")]
    message = cli.get_error("ngrams", "--reference", *files)
    for file, reason in zip(files, ("contains 1-grams", "has no n-gram", "contains yearly totals"), strict=True):
        assert f"{file} {reason}" in message


def test_missing_reference_without_part_is_reported(cli, books_directory, example_dump):
    cli("ngrams", "--reference", books_directory / "4gram-ru")
    shutil.rmtree(cli.workspace / "parts" / "ngram_counts")
    (books_directory / "4gram-ru").unlink()
    cli("repair")
    cli("ingest", example_dump, "--limit", 4)
    assert "4gram-ru must be read again, but was modified or deleted" in cli.get_error("ngrams")
