"""The names of remote objects, and their listing with the metadata that identifies their content."""

import glob
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from typing import Any, NamedTuple

from xxhash import xxh3_128, xxh3_128_hexdigest

from beam_jobs.errors import InputError, TransientError
from warehouse.storage.remote import convert_remote_errors, open_filesystem
from warehouse.storage.urls import strip_credentials

# The fields of fsspec's `info`, in order of preference. Each file system has its own names.
_CHECKSUM_FIELDS = ("ETag", "md5Hash", "etag", "generation", "CRC", "blob_id", "sha", "Content-MD5", "Digest")
_TIME_FIELDS = ("LastModified", "Last-Modified", "last_modified", "mtime", "modify", "modificationTime", "created")
_HASH_BLOCK_BYTES = 1 << 20
_HTTP_URL = re.compile(r"https?://")


class ObjectVersion(NamedTuple):
    size: int
    digest: str
    """Changes with the content."""
    modified: str
    """Also reveals an object that was rewritten and then restored."""


class Store:
    """The file system of a URL. Each process connects with its own environment's credentials."""

    def __init__(self, url: str) -> None:
        self.url = url

    @cached_property
    def filesystem(self) -> Any:
        return open_filesystem(self.url)[0]

    def __reduce__(self) -> tuple[type[Store], tuple[str]]:
        return Store, (self.url,)


class RemotePath(str):
    """A URL without credentials. They are kept in `store`, so formatting or storing the string cannot leak them."""

    store: Store
    key: str
    """The path within the file system."""
    version: ObjectVersion
    """Set by `list_objects`, like `listed_by`."""
    listed_by: RemotePath

    def convert_errors(self, permanent: type[Exception] = InputError) -> AbstractContextManager[None]:
        return convert_remote_errors(self, self.store.url, permanent, TransientError)

    def get_ancestor(self, name: str) -> RemotePath:
        """Return the directory `name`, which is above this path."""
        depth = self.count("/") - name.count("/")
        return _create_path(name, self.store, "/".join(self.key.split("/")[:-depth]))

    def has_child(self, name: str) -> bool:
        """Return whether this directory contains `name`. A directory that may not be listed does not."""
        with self.convert_errors(), suppress(FileNotFoundError, PermissionError):
            return not _HTTP_URL.match(self.key) and bool(self.store.filesystem.info(f"{self.key}/{name}"))
        return False


def parse_url(url: str) -> RemotePath:
    """Return the path of `url`. A member of a chained URL is named as if its archive were a directory."""
    *members, container = (link for link in re.split(r"::(?![^\[]*\])", strip_credentials(url)) if "://" in link)
    name = "/".join([container.rstrip("/"), *(link.partition("://")[2].strip("/") for link in reversed(members))])
    with convert_remote_errors(name, url, InputError, TransientError):
        _, key = open_filesystem(url)
    return _create_path(name.rstrip("/"), Store(url), key)


def get_fixed_directory(pattern: str) -> str:
    """Return the components of `pattern` above its first wildcard, or all of them if it has none."""
    wildcard = re.search(r"[*?\[]", pattern)
    return pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern


def list_objects(pattern: RemotePath, *, is_literal: bool = False) -> list[RemotePath]:
    """Return the object `pattern`, or all objects below it. Unless `is_literal`, it may contain wildcards."""
    filesystem, name, key = pattern.store.filesystem, str(pattern), pattern.key.rstrip("/")
    with pattern.convert_errors():
        infos: dict[str, Any] = {}
        if glob.has_magic(name) and not is_literal:
            infos = _match_pattern(filesystem, pattern.key)
        if infos:
            name, key = get_fixed_directory(name), get_fixed_directory(key)
        else:
            infos = _find_files(filesystem, pattern.key)
        paths = []
        for object_key, info in infos.items():
            # A key that ends in a slash is a directory marker.
            if not object_key.endswith("/"):
                relative_path = strip_credentials(object_key).removeprefix(strip_credentials(key)).lstrip("/")
                path = _create_path(f"{name}/{relative_path}".rstrip("/"), pattern.store, object_key)
                path.version, path.listed_by = _read_version(filesystem, object_key, info), pattern
                paths.append(path)
    return paths


def list_current_versions(paths: Iterable[RemotePath]) -> dict[str, ObjectVersion]:
    """Repeat the listings that returned `paths`, which takes far fewer requests than one for each object."""
    versions: dict[str, ObjectVersion] = {}
    for pattern in {path.listed_by for path in paths}:
        with suppress(InputError):  # it was deleted
            versions |= {path: path.version for path in list_objects(pattern)}
    return versions


def _create_path(name: str, store: Store, key: str) -> RemotePath:
    path = RemotePath(name)
    path.store, path.key = store, key
    return path


def _match_pattern(filesystem: Any, pattern: str) -> dict[str, Any]:
    matches = filesystem.glob(pattern, detail=True)
    infos = {key: info for key, info in matches.items() if info["type"] != "directory"}
    listed_directory = None
    for key in sorted(key.rstrip("/") + "/" for key in matches.keys() - infos.keys()):
        if not (listed_directory and key.startswith(listed_directory)):
            infos |= filesystem.find(listed_directory := key, detail=True)
    return infos


def _find_files(filesystem: Any, key: str) -> dict[str, Any]:
    if not key.strip("/") or key.endswith("/"):
        return filesystem.find(key, detail=True)
    # Reading one object must not require the permission to list its bucket. An empty one may be a directory marker.
    info = filesystem.info(key)
    if info["type"] != "directory" and (info["size"] != 0 or _HTTP_URL.match(key)):
        return {key: info}
    return filesystem.find(key, detail=True)


def _read_version(filesystem: Any, key: str, info: Mapping[str, Any]) -> ObjectVersion:
    if info["size"] is None:  # as in the index page of a web server
        info = filesystem.info(key)
    checksum, modified = (next(filter(None, map(info.get, fields)), "") for fields in (_CHECKSUM_FIELDS, _TIME_FIELDS))
    if info["size"] is not None and (checksum or modified):
        digest = xxh3_128_hexdigest(f"{key.partition('?')[0]} {info['size']} {checksum or modified}".encode())
        return ObjectVersion(info["size"], digest, str(modified))
    size, content_hash = 0, xxh3_128()
    with filesystem.open(key) as file:
        while block := file.read(_HASH_BLOCK_BYTES):
            size += len(block)
            content_hash.update(block)
    return ObjectVersion(size, content_hash.hexdigest(), "")
