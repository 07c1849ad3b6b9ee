"""Wikimedia's content file exports: `WIKI/YYYY-MM-01/xml/bzip2/` holds the parts, and `SHA256SUMS` once complete."""

import logging
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from beam_jobs.errors import InputError
from beam_jobs.io.downloads.checksums import Checksum, parse_checksum_list
from beam_jobs.io.downloads.client import Client
from beam_jobs.io.downloads.transfer import Transfer
from warehouse.storage.files import remove_path
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.urls import strip_credentials

logger = logging.getLogger(__name__)

CHECKSUM_LIST_NAME = "SHA256SUMS"
DATE_PATTERN = r"\d{4}-\d\d-\d\d"

_MONTH_PATH = re.compile(
    rf"(?P<wiki>.*/)(?P<date>{DATE_PATTERN})(?:/xml(?:/bzip2(?:/{CHECKSUM_LIST_NAME}|/index\.html)?)?)?/?"
)
_WIKI_PATH = re.compile(r".*/mediawiki_content_\w+/\w+|.*/|")
_PART_NAME = re.compile(r"\w[\w.-]{0,200}")
_PROBED_MONTH_COUNT = 12
_STATE_DIRECTORY = ".transfers"
_EXAMPLE_URL = "https://dumps.wikimedia.org/other/mediawiki_content_current/simplewiki/"


class ExportUrl(NamedTuple):
    wiki_url: str
    date: str | None
    """None selects the newest complete export."""

    def get_parts_url(self, date: str) -> str:
        return f"{self.wiki_url}{date}/xml/bzip2/"


def parse_export_url(url: str) -> ExportUrl | None:
    """Return None if `url` names a single file."""
    components = urlsplit(url)
    month = _MONTH_PATH.fullmatch(components.path)
    if components.query or not (month or _WIKI_PATH.fullmatch(components.path)):
        return None
    if components.fragment:
        raise InputError(
            f"{url}: an export is verified against its {CHECKSUM_LIST_NAME}. Remove #{components.fragment}."
        )
    wiki_path = month["wiki"] if month else components.path.rstrip("/") + "/"
    return ExportUrl(components._replace(path=wiki_path).geturl(), month["date"] if month else None)


def download_export(client: Client, export_url: ExportUrl, cache_directory: Path) -> Path:
    """Return a directory with exactly the export's parts, and delete the wiki's older downloads."""
    date, checksums = _find_complete_export(client, export_url)
    parts_url, directory = (
        export_url.get_parts_url(date),
        cache_directory / compute_part_key(export_url.wiki_url) / date,
    )
    logger.info("Using the export of %s at %s (parts: %d)", date, strip_credentials(parts_url), len(checksums))
    # One connection at a time, because Wikimedia limits the connections of each IP address.
    for name, checksum in checksums.items():
        Transfer(
            client, parts_url + name, directory / name, directory / _STATE_DIRECTORY / name, checksum
        ).update_file()
    unlisted_files = [path for path in directory.iterdir() if path.name not in checksums]
    older_exports = [path for path in directory.parent.iterdir() if path.name < date]
    for path in unlisted_files + older_exports:
        remove_path(path)
    return directory


def _find_complete_export(client: Client, export_url: ExportUrl) -> tuple[str, dict[str, Checksum]]:
    for date in [export_url.date] if export_url.date else _list_candidate_dates(client, export_url.wiki_url):
        url = export_url.get_parts_url(date) + CHECKSUM_LIST_NAME
        checksums = parse_checksum_list(client.fetch_text(url), "sha256", url)
        if parts := {name: checksum for name, checksum in checksums.items() if ".xml" in name}:
            # A name becomes part of both a URL and a local path.
            if invalid_names := [name for name in parts if not _PART_NAME.fullmatch(name)]:
                raise InputError(f"{url}: {invalid_names[0]!r} is not a plain file name.")
            return date, parts
    if export_url.date:
        raise InputError(
            f"{export_url.get_parts_url(export_url.date)} has no {CHECKSUM_LIST_NAME} that lists XML files, so the "
            f"export is incomplete or does not exist. For the newest complete export, use {export_url.wiki_url}"
        )
    raise InputError(
        f"{export_url.wiki_url}: found no complete export (YYYY-MM-01/xml/bzip2/{CHECKSUM_LIST_NAME}). "
        f"Use the URL of a dump file, or of a wiki's exports, such as {_EXAMPLE_URL}"
    )


def _list_candidate_dates(client: Client, wiki_url: str) -> list[str]:
    """Return dates, newest first: those in the directory index, or recent months for a mirror that has no index."""
    index = client.fetch_text(wiki_url, missing_statuses=(403, 404))
    if dates := set(re.findall(rf"""(?i)href=["']?(?:[^"'\s>]*/)?({DATE_PATTERN})""", index)):
        return sorted(dates, reverse=True)
    today = datetime.now(UTC)
    months = (divmod(today.year * 12 + today.month - 1 - age, 12) for age in range(_PROBED_MONTH_COUNT))
    return [f"{year}-{month_index + 1:02}-01" for year, month_index in months]
