"""Adds partition columns to the record of a document file, and rejects Conceptmill's own outputs."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from beam_jobs.readers.documents.files import DocumentFile
from beam_jobs.readers.records import Record, Reject
from beam_jobs.readers.strays import OUTPUT_REASON, is_output_document
from beam_jobs.readers.values import serialize_metadata
from warehouse.loading.partitions import parse_partition_values


class DocumentSlice(NamedTuple):
    file: DocumentFile
    is_named: bool

    @property
    def size(self) -> int:
        return self.file.size

    def read_records(self) -> Iterator[Record | Reject]:
        for record in self.file.read_records():
            if isinstance(record, Reject):
                yield record
            elif not self.is_named and is_output_document(record.text):
                yield Reject(record.source, None, None, OUTPUT_REASON)
            else:
                if partition_values := parse_partition_values(record.source):
                    record.metadata, record.hashed_metadata = (
                        serialize_metadata(partition_values | orjson.loads(metadata))
                        for metadata in (record.metadata, record.hashed_metadata or record.metadata)
                    )
                yield record
