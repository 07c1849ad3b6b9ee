"""Download one file: resume a partial transfer, verify the result, and reuse a cached copy that is current."""

import json
import logging
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
from tqdm import tqdm

from beam_jobs.errors import InputError, TransientError
from beam_jobs.io.downloads.checksums import Checksum
from beam_jobs.io.downloads.client import Client, StatusError
from warehouse.storage.files import remove_path, write_atomically

logger = logging.getLogger(__name__)

_LOG_INTERVAL_SECONDS = 15


@dataclass(frozen=True)
class Transfer:
    client: Client
    url: str
    path: Path
    state_directory: Path
    checksum: Checksum | None

    @property
    def _partial_path(self) -> Path:
        return self.state_directory / "partial"

    @property
    def _validators_path(self) -> Path:
        return self.state_directory / "validators.json"

    def update_file(self) -> None:
        """Make `path` a current and complete copy of `url`."""
        if self.checksum and self.path.exists():
            if self.checksum.compute_digest(self.path) == self.checksum.digest:
                logger.info("%s: already downloaded, checksum verified", self.path.name)
                return
            remove_path(self.path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.state_directory.mkdir(parents=True, exist_ok=True)
        self.client.call_with_retries(self._request_file, self._get_partial_size)
        if not self.path.exists():
            self._verify_partial_file()
            self._partial_path.replace(self.path)
            verification = "checksum verified" if self.checksum else "no checksum is known"
            logger.info("%s: downloaded, %s", self.path.name, verification)

    def _request_file(self) -> None:
        """On return, either `path` is still current or the partial file is complete."""
        validators = json.loads(self._validators_path.read_bytes()) if self._validators_path.exists() else {}
        headers = validators if self.path.exists() else {}
        # The last byte is requested again, so that the range is never empty.
        offset, validator = max(self._get_partial_size() - 1, 0), next(iter(validators.values()), None)
        # Either a validator or the checksum detects a file that changed between two requests.
        if offset and (validator or self.checksum):
            headers = {"Range": f"bytes={offset}-"} | ({"If-Range": validator} if validator else {})
        try:
            with self.client.open_response(self.url, headers) as response:
                if response.status_code == 304:
                    return
                if response.status_code != 206:
                    offset = 0
                    self._restart_transfer(response)
                elif not response.headers.get("Content-Range", "").startswith(f"bytes {offset}-"):
                    remove_path(self._partial_path)
                    raise httpx.RemoteProtocolError(f"Content-Range does not start at the requested byte {offset}")
                self._write_body(response, offset)
        except StatusError as error:
            if error.status != 416 or "Range" not in headers:
                raise
            remove_path(self._partial_path)
            self._request_file()

    def _restart_transfer(self, response: httpx.Response) -> None:
        remove_path(self.path)
        self._partial_path.write_bytes(b"")
        validators = {
            request_header: value
            for request_header, response_header in (("If-None-Match", "ETag"), ("If-Modified-Since", "Last-Modified"))
            # If-Range does not accept a weak ETag.
            if (value := response.headers.get(response_header)) and not value.startswith("W/")
        }
        write_atomically(self._validators_path, lambda path: path.write_text(json.dumps(validators), encoding="utf-8"))

    def _write_body(self, response: httpx.Response, offset: int) -> None:
        length = response.headers.get("Content-Length")
        total = offset + int(length) if length else None
        is_terminal, logged_at = sys.stderr.isatty(), time.monotonic()
        bar_options = {"unit": "B", "unit_scale": True, "delay": 1, "leave": False, "disable": not is_terminal}
        with (
            self._partial_path.open("r+b") as file,
            tqdm(desc=self.path.name, total=total, initial=offset, **bar_options) as bar,
        ):
            file.seek(offset)
            for block in response.iter_raw():
                bar.update(file.write(block))
                if not is_terminal and time.monotonic() - logged_at > _LOG_INTERVAL_SECONDS:
                    of_total = f" of {total / 1e6:,.0f}" if total else ""
                    logger.info(f"{self.path.name}: {file.tell() / 1e6:,.0f}{of_total} MB")
                    logged_at = time.monotonic()

    def _verify_partial_file(self) -> None:
        if self.checksum and (digest := self.checksum.compute_digest(self._partial_path)) != self.checksum.digest:
            remove_path(self._partial_path)
            raise (TransientError if self.checksum.is_published else InputError)(
                f"{self.url}: checksum mismatch: its {self.checksum.algorithm} is {digest}, "
                f"not {self.checksum.digest}. The download was deleted."
            )

    def _get_partial_size(self) -> int:
        return self._partial_path.stat().st_size if self._partial_path.exists() else 0
