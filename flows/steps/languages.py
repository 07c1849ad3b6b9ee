"""The languages of a corpus's documents, and the language of a model."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from beam_jobs.jobs.identify_languages import write_with_languages
from beam_jobs.shards.labelled import LabelledShard
from ce_models.languages import ENGLISH
from ce_models.languages.identification import identify_languages
from flows.context import StepContext
from warehouse.errors import WorkspaceError
from warehouse.storage.corpus import Corpus
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

_MAX_LISTED_LANGUAGES = 5
_MAX_SAMPLED_DOCUMENTS = 1000
_DOCUMENTS_PER_CORE_SECOND = 50_000


def count_languages(context: StepContext, corpus: Corpus) -> dict[str, int]:
    """Return the number of documents in each identified language, the most frequent first."""
    documents = context.transaction.views.scan_documents(corpus)
    select = f"SELECT language, count(*) FROM {documents} WHERE language IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(context.transaction.fetch_rows(select))


def report_skipped_documents(context: StepContext, corpus_name: str, model_language: str) -> None:
    """Add the documents that are not in `model_language` to the result and the summary of `annotate`."""
    counts = count_languages(context, context.transaction.manifest.get_corpus(corpus_name))
    counts.pop(model_language, None)
    if total := sum(counts.values()):
        context.result["annotate"]["other_languages"] = counts
        subject = "1 document has" if total == 1 else f"{total:,} documents have"
        context.summary.append(
            f"{corpus_name}: {subject} no mentions, because the model's language is {model_language} "
            f"({_format_counts(counts)}). --all-languages annotates every document"
        )


def require_english_wiki(context: StepContext, corpus_name: str) -> None:
    """Raise `WorkspaceError` if most pages of the wiki `corpus_name` are in another language."""
    counts = count_languages(context, context.transaction.manifest.get_wiki_corpus(corpus_name))
    if 2 * counts.get(ENGLISH, 0) < sum(counts.values()):
        raise WorkspaceError(
            f"The wiki {corpus_name!r} is not in English (pages by language: {_format_counts(counts)}). The tagger "
            "and the labelling rules support only English, so no model can learn from it. Use an English dump."
        )


def identify_training_language(shards: Sequence[LabelledShard]) -> str:
    """Return the most frequent language in the middle one of `shards`. Unclear text counts as English."""
    documents = shards[len(shards) // 2].read()[:_MAX_SAMPLED_DOCUMENTS]
    counts = Counter(filter(None, identify_languages(labelled.document.text for labelled in documents)))
    return max(counts, key=counts.__getitem__, default=ENGLISH)


def add_missing_languages(context: StepContext, corpus: Corpus, unverified_part: str) -> None:
    """Identify the documents of an earlier release that the current load has read again. They keep their versions."""
    transaction = context.transaction
    rows = transaction.fetch_rows(f"""
        SELECT filename, list(version ORDER BY version)
        FROM {transaction.views.scan_parts(PartType.DOCUMENTS, corpus.document_parts, with_filename=True)}
        SEMI JOIN accepted USING (version)
        SEMI JOIN {transaction.views.scan_parts(PartType.LISTINGS, [unverified_part])} AS unverified USING (version)
        WHERE language IS NULL
        GROUP BY filename""")
    new_keys, writers = {}, {}
    for filename, versions in rows:
        part = Path(filename)
        new_keys[part.stem] = key = compute_part_key("languages", part.stem, versions)
        writers[transaction.parts.get_path(PartType.DOCUMENTS, key)] = partial(write_with_languages, part, versions)
    core_seconds = sum(len(versions) for _, versions in rows) / _DOCUMENTS_PER_CORE_SECOND
    context.runner.run_job("identifying languages", writers, core_seconds)
    corpus.document_parts = [new_keys.get(key, key) for key in corpus.document_parts]


def _format_counts(counts: dict[str, int]) -> str:
    listed = [f"{count:,} {language}" for language, count in list(counts.items())[:_MAX_LISTED_LANGUAGES]]
    return ", ".join([*listed, "..."] if len(counts) > len(listed) else listed)
