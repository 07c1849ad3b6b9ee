"""Selection and classification of a concept's variants for display."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")
_MAX_ABBREVIATION_RATIO = 0.6


def list_distinct_variants(concept: str, variants: Iterable[str]) -> list[str]:
    """Return the `variants` that differ from `concept`, and from each other, in more than letter case."""
    forms = {concept.casefold(): concept}
    for variant in variants:
        current_form = forms.setdefault(variant.casefold(), variant)
        # "Wind Turbines" comes from a heading if "wind turbines" occurs too.
        if concept.islower() and variant.islower() and not current_form.isupper() and current_form != concept:
            forms[variant.casefold()] = variant
    return list(forms.values())[1:]


def classify_variant(variant: str, concept: str) -> str:
    """Return the TBX term type of `variant`: `abbreviation`, `shortForm` or `variant`."""
    words, concept_words = _WORD.findall(variant), _WORD.findall(concept.casefold())
    new_words = [word for word in words if word.casefold() not in concept_words]
    if not new_words:
        return "shortForm" if len(words) < len(concept_words) else "variant"
    # Compare only the words that differ, because "LV dysfunction" abbreviates a part of its concept.
    letters = "".join(new_words)
    replaced_letters = "".join(word for word in concept_words if word not in map(str.casefold, words))
    remaining_letters = iter(replaced_letters)
    is_contraction = all(letter in remaining_letters for letter in letters.casefold())
    is_acronym = 2 * sum(map(str.isupper, letters)) >= len(letters)
    is_short = len(letters) <= _MAX_ABBREVIATION_RATIO * len(replaced_letters)
    return "abbreviation" if is_short and (is_acronym or is_contraction) else "variant"
