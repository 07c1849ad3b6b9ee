"""The DSA extractor and its model directory."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ce_models.arrays import is_in_sorted
from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.errors import ModelError
from ce_models.extractors.dsa.candidates import Candidates
from ce_models.extractors.dsa.distinctiveness import Thresholds, hash_ngrams
from ce_models.loading.overrides import apply_overrides
from ce_models.text.hashing import Hashes

_KEYS_FILE = "ngrams.parquet"
_BATCH_ROWS = 100_000


@dataclass(frozen=True, slots=True)
class DsaLabeller:
    thresholds: Thresholds
    keys: Hashes
    """The sorted hashes of the distinctive n-grams."""
    required_level: AnnotationLevel = AnnotationLevel.ENTITIES

    @classmethod
    def from_slopes(cls, slopes: pa.Table, thresholds: Thresholds) -> Self:
        """Create the labeller that accepts the n-grams in `slopes` which pass `thresholds`."""
        keys = [hash_ngrams([])]
        if not thresholds.accept_all:
            for batch in slopes.to_batches(_BATCH_ROWS):
                keys.append(hash_ngrams(batch["ngram"].filter(thresholds.is_distinctive(batch)).to_pylist()))
        return cls(thresholds, np.unique(np.concatenate(keys)))

    def save(self, directory: Path) -> dict[str, Any]:
        """Write the lookup table to `directory`, and return the settings that `load_extractor` requires."""
        directory.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"key": self.keys}), directory / _KEYS_FILE, use_dictionary=False, compression="none")
        return {**asdict(self.thresholds), "distinctive_ngrams": len(self.keys)}

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        candidates = Candidates.from_documents(documents)
        is_distinctive = is_in_sorted(hash_ngrams(candidates.ngrams), self.keys) | self.thresholds.accept_all
        is_exempt = candidates.is_compound & self.thresholds.accept_compounds
        return candidates.build_concepts(is_distinctive | is_exempt, nested=nested)


def load_extractor(directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str) -> DsaLabeller:
    apply_overrides([], overrides)  # There are no options, so this rejects any override.
    try:
        thresholds = Thresholds(**{field.name: settings[field.name] for field in fields(Thresholds)})
        with pq.ParquetFile(directory / _KEYS_FILE) as file:
            return DsaLabeller(thresholds, file.read()["key"].to_numpy())
    except (OSError, KeyError, pa.ArrowException) as error:
        raise ModelError(
            f"The dsa model in {directory} is corrupt or incomplete ({error}). Run `label` again."
        ) from error
