"""Compare the tagger's CPU time and results with those of spaCy's own pipeline, on one thread."""

import argparse
import time
from pathlib import Path

import spacy
from threadpoolctl import threadpool_limits

from benchmarks.commands import print_table
from benchmarks.cost.inputs import load_paragraphs
from ce_models.batching import batch_by_size
from ce_models.spacy_model import locate_spacy_model
from ce_models.tagging.spacy_tagger import tag_texts
from flows.steps.tag import TAGGING_SHARD_CHARACTERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with the field `text`")
    parser.add_argument("--words", type=int, default=300_000)
    arguments = parser.parse_args()
    paragraphs = load_paragraphs(arguments.corpus, arguments.words)
    nlp = spacy.load(locate_spacy_model(), exclude=["parser", "attribute_ruler", "lemmatizer"])
    nlp.enable_pipe("senter")
    tag_texts(["This loads the model."])

    start_time = time.process_time()
    taggings = [item for shard in batch_by_size(paragraphs, len, TAGGING_SHARD_CHARACTERS) for item in tag_texts(shard)]
    tagger_seconds, start_time = time.process_time() - start_time, time.process_time()
    with threadpool_limits(1):
        docs = list(nlp.pipe(paragraphs, batch_size=64))
    spacy_seconds = time.process_time() - start_time

    differing_count = sum(
        tagging.starts != [token.idx for token in doc]
        or tagging.tags != [token.tag_ for token in doc]
        or tagging.sentence_starts != [sentence.start for sentence in doc.sents]
        or [*zip(tagging.entity_starts, tagging.entity_ends, tagging.entity_labels, strict=True)]
        != [(entity.start, entity.end, entity.label_) for entity in doc.ents]
        for doc, tagging in zip(docs, taggings, strict=True)
    )
    word_count = sum(len(text.split()) for text in paragraphs)
    rows = [
        {"system": name, "words_per_cpu_second": round(word_count / seconds)}
        for name, seconds in (("tag", tagger_seconds), ("spaCy", spacy_seconds))
    ]
    print_table(f"{word_count:,} words; {differing_count:,} of {len(paragraphs):,} paragraphs differ", rows)


if __name__ == "__main__":
    main()
