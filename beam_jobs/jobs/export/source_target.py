"""Format a document as the training windows of Shvets and Wanner (3.1): one source and one target line each."""

from collections.abc import Iterable, Iterator

from ce_models.documents import Offsets, Tagging
from ce_models.extractors.pointer_generator.windows import SEPARATOR, split_into_windows
from ce_models.text.sentences import align_spans, split_sentences


def format_source_target_lines(text: str, tagging: Tagging, spans: Iterable[Offsets]) -> Iterator[tuple[str, str]]:
    for sentence, concepts in align_spans(split_sentences(text, tagging), spans):
        for window in split_into_windows(sentence._replace(words=list(map(_escape_word, sentence.words))), concepts):
            yield " ".join(window.source), " ".join(window.target)


def _escape_word(word: str) -> str:
    """Return `word` as exactly one whitespace-free token. `SEPARATOR` is escaped as in the Penn Treebank."""
    return f"\\{word}" if word == SEPARATOR else "_".join(word.split()) or "_"
