"""Download a dump that is one file, with the checksum from its URL or from the list published beside it."""

import re
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from beam_jobs.errors import InputError
from beam_jobs.io.downloads.checksums import Checksum, parse_checksum_list
from beam_jobs.io.downloads.client import Client, StatusError
from beam_jobs.io.downloads.content_exports import CHECKSUM_LIST_NAME, DATE_PATTERN
from beam_jobs.io.downloads.transfer import Transfer
from warehouse.storage.part_store import compute_part_key

_CHECKSUM_FRAGMENT = re.compile(r"(md5|sha1|sha256|sha512)=([0-9a-f]+)")
_EXPORT_PART_NAME = re.compile(rf"\w+-{DATE_PATTERN}-p\d.+")
_LEGACY_DUMP_NAME = re.compile(r"(?P<wiki>\w+)-(?P<date>\d{8}|latest)-(?P<suffix>.+)")
_MISSING_STATUSES = (403, 404)


def download_single_file(client: Client, url_with_fragment: str, cache_directory: Path) -> Path:
    url, fragment = urldefrag(url_with_fragment)
    name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path.rpartition("/")[2])).lstrip(".")[-200:] or "dump"
    directory = cache_directory / compute_part_key(url_with_fragment)
    path = directory / "file" / name
    source_url, checksum = (url, _parse_fragment(url, fragment)) if fragment else _find_checksum(client, url, name)
    try:
        Transfer(client, source_url, path, directory, checksum).update_file()
    except StatusError as error:
        # A mirror may carry only the `latest` directory.
        if error.status != 404 or source_url == url:
            raise
        Transfer(client, url, path, directory, checksum).update_file()
    return path


def _parse_fragment(url: str, fragment: str) -> Checksum:
    if not (match := _CHECKSUM_FRAGMENT.fullmatch(fragment.lower())):
        raise InputError(f"{url}#{fragment}: a checksum is written as #sha256=HEX, or with md5, sha1 or sha512")
    return Checksum(match[1], match[2], is_published=False)


def _find_checksum(client: Client, url: str, name: str) -> tuple[str, Checksum | None]:
    """Return the URL to download and its published checksum."""
    if _EXPORT_PART_NAME.fullmatch(name):
        list_url = urljoin(url, CHECKSUM_LIST_NAME)
        return url, parse_checksum_list(client.fetch_text(list_url, _MISSING_STATUSES), "sha256", list_url).get(name)
    if dump := _LEGACY_DUMP_NAME.fullmatch(name):
        list_url = urljoin(url, f"{dump['wiki']}-{dump['date']}-sha1sums.txt")
        checksums = parse_checksum_list(client.fetch_text(list_url, _MISSING_STATUSES), "sha1", list_url)
        for listed_name, checksum in checksums.items():
            listed = _LEGACY_DUMP_NAME.fullmatch(listed_name)
            if listed and listed.group("wiki", "suffix") == dump.group("wiki", "suffix"):
                if listed_name == name:
                    return url, checksum
                # The links in `latest` can point to different runs, so only the dated file is sure to match.
                if dump["date"] == "latest":
                    return urljoin(url, f"../{listed['date']}/{listed_name}"), checksum
    return url, None
