"""Step 3: select the distinctive n-grams by the slopes of their frequency curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from ce_models.documents import Mask
from ce_models.text.hashing import Hashes


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The paper's two minimum angles, in degrees, and the units in which slopes are converted to angles."""

    alpha_min1: float = 60
    alpha_min2: float = 0
    unit: float = 1e5
    """Corpus frequencies are scaled to this number of pages."""
    reference_unit: float = 1e9
    """Reference counts are scaled to this number of occurrences in the reference."""
    accept_compounds: bool = True
    """Whether compounds such as "rib cage" and "step-down transformer" bypass the test, since most have no count."""

    @property
    def accept_all(self) -> bool:
        """Whether both thresholds are disabled, which accepts every pattern match, even one that has no count."""
        return self.alpha_min1 <= 0 and self.alpha_min2 <= 0

    def is_distinctive(self, slopes: pa.Table | pa.RecordBatch) -> Mask:
        """Test each row of the n-gram table `slopes` against both thresholds."""
        alpha1, alpha2 = (self._compute_angles(slopes, column) for column in ("slope1", "slope2"))
        return (np.maximum(alpha1, alpha2) >= self.alpha_min1) & (np.minimum(alpha1, alpha2) >= self.alpha_min2)

    def _compute_angles(self, slopes: pa.Table | pa.RecordBatch, column: str) -> np.ndarray:
        """Apply equation 8 to the greater of the corpus slope in `column` and its reference slope."""
        corpus, reference = slopes[column].to_numpy(), slopes[f"reference_{column}"].to_numpy()
        return np.degrees(np.arctan(np.maximum(corpus * self.unit, reference * self.reference_unit)))


def hash_ngrams(ngrams: Sequence[str]) -> Hashes:
    """Return an 8-byte lookup key for each of `ngrams`. It depends on the words and not on their tags."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, ngrams)), dtype=np.uint64, count=len(ngrams))
