"""Writes input files and reads them back through the shard planner, for the tests of the readers."""

import csv
import io
import pickle

from hypothesis import settings

from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.records import Record
from beam_jobs.readers.tabular.columns import Columns
from tests.corpus_files import write_files

FAST_PROPERTY_SETTINGS = settings(derandomize=True, max_examples=120, deadline=None, database=None)


def create_text_files(directory, *names):
    write_files(directory, dict.fromkeys(names, "A heat pump."))


def format_csv(rows, **options):
    output = io.StringIO()
    csv.writer(output, **options).writerows(rows)
    return output.getvalue()


def plan_file_shards(path, shard_bytes=None, **columns):
    """Return the shards of `path` after a pickle round trip, as a worker receives them."""
    shards = plan_shards(find_inputs([str(path)]).entries, Columns(**columns), path.parent / ".scratch", shard_bytes)
    return pickle.loads(pickle.dumps(shards))


def read_records(path, content=None, shard_bytes=None, **columns):
    """Write `content` to `path` unless it is None, and return the file's records and rejects."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [record for shard in plan_file_shards(path, shard_bytes, **columns) for record in shard.read_records()]


def read_texts(path, content, shard_bytes=None):
    return [record.text for record in read_records(path, content, shard_bytes)]


def summarize_records(records):
    """Return (line, doc_id, text) for each of `records`, with None as the text of a reject."""
    return [(record.line, record.doc_id, record.text if isinstance(record, Record) else None) for record in records]
