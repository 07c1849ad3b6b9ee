"""Find dumps, and distinguish them from the index, checksum and status files published with them."""

import re
from collections.abc import Sequence
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io.discovery import DiscoveredFile, discover_files, get_natural_sort_key
from beam_jobs.io.remote.paths import RemotePath
from warehouse.storage.urls import is_url, strip_credentials

_DUMP_NAME = re.compile(r".+\.xml(?:-p\d+p\d+)?(?:\.bz2|\.gz)?", re.IGNORECASE)
_INDEX_NAME = re.compile(r"\bindex\d*\.txt(?:-p\d+p\d+)?(?:\.bz2|\.gz)?$")
_METADATA_NAME = re.compile(
    r"^readme(?:\.\w+)?$|(?:md5|sha\d+)sums|\.(?:md5|sha\d+)$|-rss\.xml$|^dumpstatus\.json$"
    r"|^_success$|^index\.html?(?:\?.*)?$",
    re.IGNORECASE,
)


def is_dump_index(path: Path) -> bool:
    return bool(_INDEX_NAME.search(path.name))


def find_dumps(paths: Sequence[Path | str]) -> list[Path | RemotePath]:
    """Return the files in `paths` and the dumps directly inside its directories, deduplicated, in natural order.

    A string may be an fsspec URL.
    """
    dumps_by_real_path: dict[str, DiscoveredFile] = {}
    for path in paths:
        files = [file for file in discover_files(path, recursive=False) if not _is_metadata_file(Path(file.path))]
        name = strip_credentials(str(path))
        if Path(path).is_dir() or (
            is_url(name) and all(file.path.startswith(f"{name.rstrip('/')}/") for file in files)
        ):
            files = [file for file in files if _DUMP_NAME.fullmatch(Path(file.path).name)]
            if not files:
                raise InputError(f"{name}: the directory contains no dump (.xml, .xml.gz or .xml.bz2)")
        for file in files:
            dumps_by_real_path.setdefault(file.real_path, file)
    if not dumps_by_real_path:
        names = strip_credentials(", ".join(map(str, paths)))
        raise InputError(f"{names}: found no dump, only an index or another metadata file")
    dumps = sorted(dumps_by_real_path.values(), key=lambda file: get_natural_sort_key(file.alias))
    return [file.path if isinstance(file.path, RemotePath) else Path(file.path) for file in dumps]


def _is_metadata_file(path: Path) -> bool:
    return is_dump_index(path) or bool(_METADATA_NAME.search(path.name))
