"""The jobs that fit a linker's word vectors and ranker. Each is one shard, and its sample has a bounded size."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from beam_jobs.jobs.linking.pages import read_links
from beam_jobs.shards.documents import DocumentShard
from ce_models.documents import Spans
from ce_models.linking.ranker_training import train_ranker
from ce_models.linking.tables import LinkTables, write_array
from ce_models.linking.word_training import train_word_vectors
from ce_models.linking.words import SAMPLE_RADIUS, WORD_DTYPE, WordTable
from warehouse import schemas


def write_word_vectors(words_path: Path, sample_paths: Sequence[Path], output_path: Path) -> None:
    """Write the word table `words_path` with vectors, given the outputs of `write_context_samples`."""
    title_chunks, word_chunks = [], []
    for samples in map(schemas.read_table, sample_paths):
        title_chunks += samples["title"].chunks
        word_chunks.append(samples["words"].combine_chunks().flatten().to_numpy().astype(np.uint16))
    titles = pa.chunked_array(title_chunks, pa.string()).combine_chunks().dictionary_encode()
    table = train_word_vectors(
        WordTable(np.load(words_path)),
        titles.dictionary.to_pylist(),
        titles.indices.to_numpy().astype(np.int64),
        np.concatenate(word_chunks).reshape(-1, 2 * SAMPLE_RADIUS),
    )
    write_array(WORD_DTYPE, [table.rows], output_path)


def write_ranker(table_directory: Path, aliases_path: Path, shards: Sequence[DocumentShard], output_path: Path) -> None:
    """Fit the ranker on the links of `shards`. `aliases_path` has the `target` of each `title` that is a redirect."""
    aliases = {row["title"]: row["target"] for row in schemas.read_table(aliases_path).to_pylist()}

    def iter_linked_texts() -> Iterator[tuple[list[str], Spans]]:
        for texts, links in map(read_links, shards):
            targets = [aliases.get(target, target) for target in links.columns["target"].tolist()]
            yield texts, links.with_columns(target=targets)

    train_ranker(iter_linked_texts(), LinkTables.load(table_directory)).save(output_path)
