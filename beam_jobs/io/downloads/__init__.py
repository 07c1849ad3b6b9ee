"""Download dumps over HTTP or HTTPS."""

from pathlib import Path

from beam_jobs.errors import InputError, TransientError
from warehouse.storage.urls import strip_credentials

CONTACT_VARIABLE = "CONCEPTMILL_CONTACT"


def is_url(dump: str) -> bool:
    return dump.lower().startswith(("http://", "https://"))


def download_dump(url: str, directory: Path) -> Path:
    """Download `url` into the cache `directory`. Return the file, or the directory of a content file export."""
    # Imported here because httpx would slow down the commands that only read local files.
    from beam_jobs.io.downloads.client import open_client
    from beam_jobs.io.downloads.content_exports import download_export, parse_export_url
    from beam_jobs.io.downloads.single_files import download_single_file

    try:
        with open_client(url) as client:
            if export_url := parse_export_url(url):
                return download_export(client, export_url, directory)
            return download_single_file(client, url, directory)
    except (InputError, TransientError) as error:
        error.args = (strip_credentials(str(error)),)
        raise
