"""Split a MediaWiki XML dump into shards that workers read independently."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from lxml import etree

from beam_jobs.errors import InputError
from beam_jobs.io.files import get_file_size
from beam_jobs.io.hashing import hash_file
from beam_jobs.readers.mediawiki.file import SeekableDump, make_seekable, read_head
from beam_jobs.readers.mediawiki.pages import parse_site, read_pages
from beam_jobs.readers.mediawiki.wikitext import RENDERER_VERSION, Site, render_wikitext
from beam_jobs.readers.records import Record, Reject, RenderedText

MIN_SHARD_BYTES = 7_000_000
MAX_SHARD_BYTES = 64_000_000
_TARGET_SHARD_COUNT = 128

_ROOT_TAG = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->)*+<mediawiki[\s>]", re.DOTALL)


@dataclass(frozen=True, slots=True)
class DumpShard:
    """The pages that start between two byte offsets of `file`, which is `source` or a seekable copy."""

    source: str
    file: SeekableDump
    start: int
    end: int
    site: Site
    fingerprint: str

    @property
    def size(self) -> int:
        return (self.end - self.start) * self.file.expansion_ratio

    def read_records(self) -> Iterator[Record | Reject]:
        with _convert_read_errors(self.source):
            if get_file_size(self.file.path) != self.file.size:
                raise InputError(f"{self.source}: the file changed while it was being read")
            yield from read_pages(self.file.read_chunks(self.start, self.end), self.site, str(self.source))

    def render_text(self, record: Record) -> RenderedText:
        return render_wikitext(record.text, self.site)


def plan_dump_shards(path: Path | str, scratch_directory: Path) -> list[DumpShard]:
    """Validate both ends of the dump `path`, and split it. Gzip and UTF-16 are converted into `scratch_directory`."""
    path = path if isinstance(path, str) else str(path.absolute())
    with _convert_read_errors(path):
        site = _read_site(path)
        digest = hash_file(path)
        file = make_seekable(path, scratch_directory / f"{digest}.xml")
        if not file.is_complete():
            raise EOFError
    return [
        DumpShard(path, file, start, end, site, f"{digest}-{start}-{end}-{RENDERER_VERSION}")
        for start, end in pairwise(_compute_shard_boundaries(file))
    ]


def is_other_xml(path: str) -> bool:
    """Return whether the root element of `path` is not that of a dump. An empty file may be an incomplete dump."""
    with _convert_read_errors(path):
        head = read_head(path)
    return bool(head.strip()) and not _ROOT_TAG.match(head)


def _read_site(path: str) -> Site:
    head = read_head(path)
    if not _ROOT_TAG.match(head):
        cause = "not a MediaWiki XML dump (plain, gzip or bzip2)" if head else "the file is empty"
        raise InputError(f"{path}: {cause}")
    try:
        return parse_site(head)
    except (etree.XMLSyntaxError, ValueError) as error:
        raise InputError(f"{path}: the site information is malformed or truncated ({error})") from error


def _compute_shard_boundaries(file: SeekableDump) -> list[int]:
    xml_bytes = file.size * file.expansion_ratio
    shard_bytes = min(max(xml_bytes // _TARGET_SHARD_COUNT, MIN_SHARD_BYTES), MAX_SHARD_BYTES)
    shard_count = -(-xml_bytes // shard_bytes)
    return [file.size * index // shard_count for index in range(shard_count + 1)]


@contextmanager
def _convert_read_errors(path: str) -> Iterator[None]:
    """Convert I/O and decompression errors to an `InputError` that names `path`."""
    try:
        yield
    except EOFError as error:
        raise InputError(f"{path}: the file is truncated. Check that the download is complete.") from error
    except (OSError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"the file is corrupt ({error})"
        raise InputError(f"{path}: {cause}") from error
