"""Expected checksums of downloads."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from beam_jobs.errors import InputError

_LIST_LINE = re.compile(r"([0-9a-fA-F]+)\s+\*?(?:\./)?(.+)")


class Checksum(NamedTuple):
    algorithm: str
    digest: str
    is_published: bool = True
    """False if the user supplied it, in which case a mismatch is not worth a retry."""

    def compute_digest(self, path: Path) -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, self.algorithm).hexdigest()


def parse_checksum_list(text: str, algorithm: str, url: str) -> dict[str, Checksum]:
    """Parse the output of `sha256sum` or a similar tool into checksums by file name."""
    checksums = {}
    for line_number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        # Skipping a malformed line would silently omit a part of an export.
        if not (match := _LIST_LINE.fullmatch(line)) or len(match[1]) != 2 * hashlib.new(algorithm).digest_size:
            raise InputError(
                f"{url}, line {line_number}: expected a {algorithm} digest and a file name: {line[:100]!r}"
            )
        checksums[match[2]] = Checksum(algorithm, match[1].lower())
    return checksums
