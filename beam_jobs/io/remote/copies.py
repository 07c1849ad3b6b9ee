"""Local copies of remote objects, for the libraries and readers that need a local path."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from beam_jobs.errors import InputError
from beam_jobs.io.remote.paths import RemotePath, get_fixed_directory, list_objects, parse_url
from beam_jobs.io.remote.reading import RemoteFile, prefetch_heads
from warehouse.storage.files import remove_path, write_atomically
from warehouse.storage.urls import is_url, strip_file_scheme

_DIRECTORY_NAME = "remote"


def localize_input(argument: str, scratch_directory: Path) -> str:
    """Return a local `argument` unchanged. For a URL, return a copy of its object, or a directory of its objects."""
    if not is_url(argument := strip_file_scheme(argument)):
        return argument
    pattern = parse_url(argument)
    if not (objects := list_objects(pattern)):
        raise InputError(f"{pattern}: no file matches this URL")
    root = pattern if objects == [pattern] else get_fixed_directory(pattern)
    parent, _, name = root.rpartition("/")
    copies = {path.removeprefix(f"{parent}/"): path for path in objects}
    return str(mirror_objects(pattern, copies, scratch_directory) / name)


def mirror_objects(name: str, objects: Mapping[str, RemotePath], scratch_directory: Path) -> Path:
    """Return the cache directory for `name`, with exactly `objects`, by relative path. Only changes are downloaded."""
    root = scratch_directory / _DIRECTORY_NAME / xxh3_128_hexdigest(name.encode())
    directory, cache_directory = root / "files", root / "objects"
    if unsafe_paths := [path for relative_path, path in objects.items() if ".." in relative_path.split("/")]:
        raise InputError(f"{unsafe_paths[0]}: a name that contains '..' cannot be copied to a local directory")
    cached_paths = {cache_directory / path.version.digest: path for path in objects.values()}
    missing = [(cached_path, path) for cached_path, path in cached_paths.items() if not cached_path.exists()]
    for cached_path, path in prefetch_heads(missing, lambda pair: pair[1]):
        write_atomically(cached_path, partial(_download_object, path))

    # Symbolic links would resolve to names without an extension.
    links = {
        directory / relative_path: cache_directory / path.version.digest for relative_path, path in objects.items()
    }
    for link in list(directory.rglob("*")):
        if link.is_file() and not (link in links and link.samefile(links[link])):
            link.unlink()
    for link, cached_path in links.items():
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(cached_path)
    for outdated_path in set(cache_directory.glob("*")) - cached_paths.keys():
        remove_path(outdated_path)
    return directory


def _download_object(path: RemotePath, output_path: Path) -> None:
    with RemoteFile(path) as input_file, output_path.open("wb") as output_file:
        shutil.copyfileobj(input_file, output_file)
