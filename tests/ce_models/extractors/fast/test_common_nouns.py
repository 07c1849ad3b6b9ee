import re

import numpy as np
import pytest

from ce_models.extractors.fast.common_nouns import retype_common_nouns
from ce_models.extractors.fast.heads import Predictions
from ce_models.extractors.fast.pages import to_token_spans
from ce_models.span_types import BUILTIN_TYPES
from ce_models.text.tokenizer import tokenize


@pytest.mark.parametrize(
    ("text", "pattern", "predicted_type", "expected"),
    [
        ("The Finance Minister spoke.", "Finance Minister", "organization", "term"),
        ("Ask the Director of Research.", "Director of Research", "organization", "term"),
        ("The Executive Council met.", "Executive Council", "organization", "organization"),
        ("Ida Chancellor spoke.", "Ida Chancellor", "person", "person"),
        ("A Tenant is liable. Tell the Tenant. Tenants pay.", "Tenants?", "person", "term"),
        ("Each Node has a disk. Drain a Node.", "Node", "location", "term"),
        ("A Voss spokesman met a Voss aide.", "Voss", "person", "person"),
        ("He bought a Norvex. Norvex makes cars.", "Norvex", "organization", "organization"),
        ("The Hague is near the Hague.", "Hague", "location", "location"),
    ],
)
def test_job_titles_and_counted_nouns_are_terms(text, pattern, predicted_type, expected):
    tokens = tokenize([text])
    spans = to_token_spans(tokens, [match.span() for match in re.finditer(pattern, text)])
    type_indices = np.full(len(spans.first), BUILTIN_TYPES.index(predicted_type))
    mentions = Predictions(tokens, spans, None, None, BUILTIN_TYPES, None)
    assert {BUILTIN_TYPES[index] for index in retype_common_nouns(mentions, type_indices)} == {expected}
