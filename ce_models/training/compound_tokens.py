"""Detect whether pre-tokenized documents keep a hyphenated compound as one token."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ce_models.documents import LabelledDocument

_COMPOUND_HYPHEN = re.compile(r"(?<=[^\W\d]) ?- ?(?=[^\W\d])")


@dataclass
class CompoundCounter:
    whole_count: int = 0
    split_count: int = 0

    @property
    def whole_compounds(self) -> bool | None:
        """The majority vote, or None without any compound. Even spaCy, which splits compounds, has exceptions."""
        return self.whole_count > self.split_count if self.whole_count or self.split_count else None

    def count_documents(self, documents: Iterable[LabelledDocument]) -> Iterator[LabelledDocument]:
        """Yield `documents` unchanged, counting their compounds."""
        for labelled in documents:
            if tagging := labelled.document.tagging:
                token_starts = set(tagging.starts)
                for hyphen in _COMPOUND_HYPHEN.finditer(labelled.document.text):
                    self.split_count += hyphen.end() in token_starts
                    self.whole_count += hyphen.end() not in token_starts
            yield labelled
