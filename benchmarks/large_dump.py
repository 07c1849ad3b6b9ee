"""Generate a dump of any number of distinct pages from a sample. It is valid for measuring cost, not accuracy.

Each article's wikitext is split at blank lines into pages of about 400 words. The sample is read repeatedly. Each pass
after the first appends a new suffix to a different 5% of the long words, so the vocabulary keeps growing.
"""

import bz2
import re
import zlib
from collections.abc import Iterator
from itertools import batched, count, islice
from pathlib import Path
from xml.sax.saxutils import escape

from beam_jobs.readers.mediawiki.discovery import find_dumps
from beam_jobs.readers.mediawiki.shards import plan_dump_shards
from beam_jobs.readers.records import Record

_PAGE_CHARACTERS = 4_000
_PAGES_PER_STREAM = 100
_LONG_WORD = re.compile(r"(?<=[ \[])[A-Za-z][a-z]{5,}(?=[ ,.\]])")
_HEADER = "<mediawiki><siteinfo><dbname>scalewiki</dbname><case>first-letter</case></siteinfo>\n"
_PAGE = "<page><title>{} ({})</title><ns>0</ns><id>{}</id><revision><text>{}</text></revision></page>\n"


def write_dump(sample_directory: Path, page_count: int, output_path: Path) -> None:
    """Write `page_count` pages to `output_path` in Wikimedia's multistream layout."""
    pages = enumerate(islice(_generate_pages(sample_directory, output_path.parent), page_count), 1)
    with output_path.open("wb") as file:
        file.write(bz2.compress(_HEADER.encode()))
        for batch in batched(pages, _PAGES_PER_STREAM, strict=False):
            xml = "".join(_PAGE.format(escape(title), index, index, escape(text)) for index, (title, text) in batch)
            file.write(bz2.compress(xml.encode()))
        file.write(bz2.compress(b"</mediawiki>\n"))


def _generate_pages(sample_directory: Path, scratch_directory: Path) -> Iterator[tuple[str, str]]:
    shards = [shard for dump in find_dumps([sample_directory]) for shard in plan_dump_shards(dump, scratch_directory)]
    for pass_index in count():
        for record in (record for shard in shards for record in shard.read_records()):
            if isinstance(record, Record) and record.redirect is None:
                text = _append_suffixes(record.text, pass_index) if pass_index else record.text
                yield from ((str(record.title), page_text) for page_text in _split_into_pages(text))


def _append_suffixes(text: str, pass_index: int) -> str:
    suffix = "".join("bdfgklmnpr"[int(digit)] + "o" for digit in str(pass_index))
    return _LONG_WORD.sub(lambda word: word[0] + suffix * (zlib.crc32((word[0] + suffix).encode()) % 20 == 0), text)


def _split_into_pages(text: str) -> Iterator[str]:
    """Split `text` at blank lines that are outside templates and tables."""
    page_text, brace_depth = "", 0
    for block in text.split("\n\n"):
        page_text += f"{block}\n\n"
        brace_depth += block.count("{") - block.count("}")
        if len(page_text) >= _PAGE_CHARACTERS and brace_depth <= 0:
            yield page_text
            page_text, brace_depth = "", 0
    if len(page_text) >= _PAGE_CHARACTERS / 2:
        yield page_text
