"""Parse a byte range of dump XML into records.

Inside a dump's text `<` is always escaped, so pages and revisions can be delimited without parsing. Each page
is then parsed separately: a malformed page affects no other, and only the latest revision is kept in memory.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml import etree

from beam_jobs.readers.mediawiki.wikitext import Site
from beam_jobs.readers.mediawiki.wikitext.site import MAIN_NAMESPACE
from beam_jobs.readers.records import Record, Reject

MAX_REVISION_BYTES = 8 * 1024 * 1024
"""MediaWiki allows a page 2 MB, which escaping can multiply."""

_BOUNDARY_TAG = re.compile(rb"<(?:page|revision|/page|/siteinfo)[>\s]")
_MAX_BOUNDARY_TAG_BYTES = len(b"</siteinfo>")
_TIMESTAMP = re.compile(rb"<timestamp>([^<]*)<")
_ID = re.compile(rb"<id>\s*(\d+)\s*<")
_NAMESPACE = re.compile(rb"<ns>\s*(-?\d{1,9})\s*<")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\[\]|]+)", re.IGNORECASE)
_FIRST_LINK = re.compile(r"\[\[([^\[\]|]+)")
_WIKI_PATH = re.compile(r"/(?:wiki/|w/|index\.php).*|/[^/]*$")


def parse_site(head: bytes) -> Site:
    """Parse <siteinfo> in `head`, the start of a dump. Raise `XMLSyntaxError` or `ValueError` if it is malformed."""
    start = head.find(b"<siteinfo>")
    if start < 0:
        return Site()
    site_info = etree.fromstring(head[start:].partition(b"</siteinfo>")[0] + b"</siteinfo>")
    # Old schemas have no database name, but all have the main page's URL.
    base_url = urlsplit(site_info.findtext("base", "").strip())
    name = base_url.netloc.lower() + _WIKI_PATH.sub("", base_url.path, count=1)
    namespaces = {
        namespace.text.strip().lower(): int(namespace.get("key", MAIN_NAMESPACE))
        for namespace in site_info.iter("namespace")
        if namespace.text
    }
    return Site(
        name=name or site_info.findtext("dbname") or site_info.findtext("sitename", ""),
        namespaces=namespaces,
        capitalizes_titles=site_info.findtext("case") != "case-sensitive",
    )


@dataclass(slots=True)
class _Page:
    header: bytes
    revision: bytes = b""
    revised: bytes = b""

    def add_revision(self, revision: bytes) -> None:
        """Keep `revision` unless an earlier one has a later timestamp."""
        timestamp = _TIMESTAMP.search(revision, 0, 1000)
        revised = timestamp[1] if timestamp else b""
        if revised >= self.revised:
            self.revision, self.revised = revision, revised


def read_pages(chunks: Iterable[tuple[bytes, bool]], site: Site, source: str) -> Iterator[Record | Reject]:
    """Yield the articles that start in the `chunks` flagged as in range. Later chunks complete the last page."""
    page: _Page | None = None
    for segment, is_in_range in _split_segments(chunks):
        if page and segment.startswith(b"<revision"):
            page.add_revision(segment)
            continue
        if page and (record := _parse_page(page, site, source)):
            yield record
        if not is_in_range:
            return
        # A title between two pages belongs to one whose opening tag is corrupt.
        has_corrupt_opening_tag = segment.startswith((b"</page", b"</siteinfo")) and b"<title>" in segment
        page = _Page(segment) if has_corrupt_opening_tag or segment.startswith(b"<page") else None
    if page and (record := _parse_page(page, site, source)):
        yield record


def _split_segments(chunks: Iterable[tuple[bytes, bool]]) -> Iterator[tuple[bytes, bool]]:
    """Split `chunks` before each boundary tag, and yield `(segment, starts_in_range)`. Truncate oversized segments."""
    segment = bytearray()
    is_in_range = True
    pending = b""
    pending_range_end = 0
    for chunk, is_chunk_in_range in chunks:
        data = pending + chunk
        range_end = len(data) if is_chunk_in_range else pending_range_end
        # The last bytes may be the start of a tag, so they are scanned with the next chunk.
        scan_end = max(len(data) - _MAX_BOUNDARY_TAG_BYTES + 1, 0)
        position = 0
        for tag in _BOUNDARY_TAG.finditer(data):
            if tag.start() >= scan_end:
                break
            yield bytes(segment) + data[position : tag.start()], is_in_range
            segment.clear()
            position, is_in_range = tag.start(), tag.start() < range_end
        if len(segment) <= MAX_REVISION_BYTES:
            segment += data[position:scan_end]
        pending, pending_range_end = data[scan_end:], range_end - scan_end
    yield bytes(segment) + pending, is_in_range


def _parse_page(page: _Page, site: Site, source: str) -> Record | Reject | None:
    """Return None if `page` is outside the main namespace."""
    namespace = _NAMESPACE.search(page.header)
    if namespace and int(namespace[1]) != MAIN_NAMESPACE:
        return None
    page_id = _ID.search(page.header)
    doc_id = page_id[1].decode() if page_id else None
    if max(len(page.header), len(page.revision)) > MAX_REVISION_BYTES:
        return Reject(source, None, doc_id, f"the page is larger than {MAX_REVISION_BYTES >> 20} MB")
    try:
        element = etree.fromstring(page.header + page.revision + b"</page>")
    except etree.XMLSyntaxError as error:
        return Reject(source, None, doc_id, f"malformed page XML: {error.msg}")

    title = element.findtext("title", "")
    if not namespace and site.get_namespace(title) != MAIN_NAMESPACE:
        return None
    content = element.find("revision/text")
    if doc_id is None or content is None:
        return Reject(source, None, doc_id, f"the page {title!r} has no {'id' if doc_id is None else 'text'}")
    if reason := _find_content_error(element, content):
        return Reject(source, None, doc_id, reason)
    text = content.text or ""
    target = _find_redirect_target(element, text)
    redirect = (site.normalize_title(target.lstrip(": ")) or title) if target else None
    return Record(source, None, doc_id, title, text, redirect=redirect, revised=page.revised.decode())


def _find_content_error(page: etree._Element, content: etree._Element) -> str | None:
    """Return why the `<text>` element `content` is not the page's complete wikitext, or None if it is."""
    if (model := page.findtext("revision/model", "").strip()) not in ("", "wikitext"):
        return f"the page's content model is {model[:80]!r}, not 'wikitext'"
    if len(content) or page.find("title/*") is not None:
        return "malformed page XML: the text or title contains an unescaped tag or comment"
    is_stored_elsewhere = content.get("bytes") != "0" and any(map(content.get, ("bytes", "id", "location")))
    if not content.text and (is_stored_elsewhere or content.get("deleted")):
        return "the dump omits the page's text (deleted, unavailable, or a stub dump)"
    return None


def _find_redirect_target(page: etree._Element, text: str) -> str | None:
    # Old schemas have no <redirect>, or one without a title. Its keyword may then be in any language.
    marker = page.find("redirect")
    if marker is not None and marker.get("title"):
        return marker.get("title")
    link = _REDIRECT.match(text) if marker is None else _FIRST_LINK.search(text)
    return link[1] if link else None
