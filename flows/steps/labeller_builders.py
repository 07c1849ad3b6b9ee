"""Build the model of each labeller from a wiki, and score it on the development pages."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from beam_jobs.errors import ConfigurationError
from beam_jobs.jobs import count_phrases
from beam_jobs.shards.labelled import iter_linked_pages, plan_labelled_shards, read_linked
from beam_jobs.shards.planning import count_characters, plan_page_shards, select_development_pages, select_split
from ce_models.extractors import dictionary, dsa
from ce_models.extractors.dictionary_search import search_confidence
from ce_models.loading.metadata import ModelMetadata
from ce_models.loading.model_spec import SPOTLIGHT_DIRECTORY, Member
from ce_models.loading.overrides import apply_overrides
from flows.context import StepContext
from flows.steps.evaluate import score_model
from flows.steps.model_registry import create_stored_model, get_model_path
from flows.steps.ngrams import compute_ngrams
from flows.steps.tag import tag_pages
from warehouse import schemas
from warehouse.derive.dictionary import hash_redirects, list_phrases, write_link_probabilities, write_phrase_list
from warehouse.query.page_index import PageLocation, list_page_locations
from warehouse.storage.corpus import Corpus
from warehouse.storage.files import remove_path, write_if_missing
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

logger = logging.getLogger(__name__)

_SLOPE_COLUMNS = ["ngram", "slope1", "slope2", "reference_slope1", "reference_slope2"]
_PHRASE_SHARD_CHARACTERS = 5_000_000
_MAX_DICTIONARY_CHARACTERS = 2_000_000_000
_MAX_PHRASES = 2_000_000
"""Every worker holds an automaton of all phrases in memory."""
_SPOTLIGHT_SHARD_CHARACTERS = 200_000


class LabellerBuilder(NamedTuple):
    build_model: Callable[[StepContext, str, dict[str, str]], str]
    """Takes a corpus name and option overrides, writes the model part unless it exists, and returns its key."""
    shard_characters: int = 2_000_000
    """The shard size of the labelling job."""


def _build_dsa(context: StepContext, corpus_name: str, _overrides: dict[str, str]) -> str:
    compute_ngrams(context, corpus_name)
    transaction = context.transaction
    corpus = transaction.manifest.get_wiki_corpus(corpus_name)
    artifacts, development_pages = corpus.training, select_development_pages(list_page_locations(transaction, corpus))
    key = compute_part_key(dsa.VERSION, artifacts.ngrams_part, [page.version for page in development_pages])

    def write_model(directory: Path) -> None:
        logger.info("Searching for the best unit and thresholds")
        pages = list(iter_linked_pages(development_pages))
        slopes = schemas.read_table(
            transaction.parts.get_path(PartType.NGRAMS, str(artifacts.ngrams_part)), _SLOPE_COLUMNS
        )
        result = dsa.search_thresholds([page.document for page in pages], [page.spans for page in pages], slopes)
        variants = {
            "chosen thresholds": result.best,
            "no threshold": result.no_threshold,
            "no n-grams": result.no_ngrams,
        }
        ModelMetadata(
            architecture="dsa",
            settings=result.labeller.save(directory),
            origin={"wiki": corpus.wiki, "references": [Path(path).name for path in artifacts.references]},
            scores={
                "development": {variant: counts.to_metrics() for variant, counts in variants.items()},
                "grid": [asdict(point) | {"f1": round(counts.f1, 4)} for point, counts in result.grid.items()],
            },
        ).save(directory)

    write_if_missing(get_model_path(context, key), write_model)
    model_settings = ModelMetadata.load(get_model_path(context, key)).settings
    artifacts.set_units(model_settings["unit"], model_settings["reference_unit"])
    return key


def _build_dictionary(context: StepContext, corpus_name: str, overrides: dict[str, str]) -> str:
    (options,) = apply_overrides([dictionary.Options()], overrides)
    tag_pages(context, corpus_name)
    transaction = context.transaction
    corpus = transaction.manifest.get_wiki_corpus(corpus_name)
    pages = list_page_locations(transaction, corpus)
    training_pages = select_split(pages, "training", _MAX_DICTIONARY_CHARACTERS)
    development_pages = select_development_pages(pages)
    versions = [page.version for page in training_pages + development_pages]
    key = compute_part_key(dictionary.VERSION, versions, hash_redirects(transaction, corpus), overrides)
    scratch_directory = transaction.parts.scratch_directory / f"dictionary-{key}"

    def write_model(directory: Path) -> None:
        directory.mkdir()
        table_path = directory / dictionary.PHRASES_FILE
        phrase_count = _write_phrase_table(context, corpus, training_pages, scratch_directory, table_path)
        result = search_confidence(directory, list(iter_linked_pages(development_pages)), options.confidence)
        model_options = options if overrides else dictionary.Options(confidence=result.best_confidence)
        scores = {
            f"confidence {confidence}" + " (in use)" * (confidence == model_options.confidence): counts.to_metrics()
            for confidence, counts in result.grid.items()
        }
        ModelMetadata(
            architecture="dictionary",
            settings={"options": asdict(model_options)},
            origin={"wiki": corpus.wiki, "pages": len(training_pages), "phrases": phrase_count, "chosen": overrides},
            scores={"development": scores},
        ).save(directory)
        remove_path(scratch_directory)

    write_if_missing(get_model_path(context, key), write_model)
    return key


def _write_phrase_table(
    context: StepContext, corpus: Corpus, pages: Sequence[PageLocation], scratch_directory: Path, output_path: Path
) -> int:
    """Write the phrases of `pages` with their link probabilities, and return their number."""
    logger.info(f"Collecting the anchors and titles of {len(pages):,} training pages")
    versions = [page.version for page in pages]
    phrases = list_phrases(context.transaction, corpus, versions, _MAX_PHRASES) if pages else []
    phrases = sorted(set(dictionary.normalize_phrases(phrases)) - {""})
    phrase_list_path = scratch_directory / "phrases.parquet"
    write_if_missing(phrase_list_path, partial(write_phrase_list, phrases))

    write_counts = partial(count_phrases.write_phrase_counts, phrase_list_path)
    writers = {
        scratch_directory / f"counts-{compute_part_key(shard.versions)}.parquet": partial(write_counts, shard)
        for shard in plan_page_shards(pages, _PHRASE_SHARD_CHARACTERS)
    }
    core_seconds = count_characters(pages) / count_phrases.CHARACTERS_PER_CORE_SECOND
    context.runner.run_job("counting phrases", writers, core_seconds)
    context.runner.stop_workers()  # Free the workers' automata before this process builds one.
    write_link_probabilities(context.transaction, phrase_list_path, list(writers), output_path)
    return len(phrases)


def _build_spotlight(context: StepContext, corpus_name: str, overrides: dict[str, str]) -> str:
    from ce_models.extractors.spotlight.client import Options, SpotlightLabeller

    (options,) = apply_overrides([Options()], overrides)
    if not options.url:
        raise ConfigurationError(
            "--labeller spotlight requires --spotlight-url, the URL of a DBpedia Spotlight server."
        )
    SpotlightLabeller(options)  # Validate the URL before tagging, which takes minutes.
    tag_pages(context, corpus_name)
    transaction = context.transaction
    corpus = transaction.manifest.get_wiki_corpus(corpus_name)
    development_pages = select_development_pages(list_page_locations(transaction, corpus))
    key = compute_part_key(asdict(options), [page.version for page in development_pages])
    scratch_directory = transaction.parts.scratch_directory / f"spotlight-{key}"

    def write_model(directory: Path) -> None:
        model = create_stored_model((Member(SPOTLIGHT_DIRECTORY, tuple(overrides.items())),))
        shards = plan_labelled_shards(development_pages, _SPOTLIGHT_SHARD_CHARACTERS, read_linked)
        counts = score_model(context, model, shards, scratch_directory).counts
        directory.mkdir()
        ModelMetadata(
            architecture="spotlight",
            settings={"options": asdict(options)},
            origin={"chosen": overrides},
            scores={"development": {f"confidence {options.confidence}": counts.to_metrics()}},
        ).save(directory)
        remove_path(scratch_directory)

    write_if_missing(get_model_path(context, key), write_model)
    return key


LABELLER_BUILDERS = {
    "dsa": LabellerBuilder(_build_dsa),
    "dictionary": LabellerBuilder(_build_dictionary),
    "spotlight": LabellerBuilder(_build_spotlight, _SPOTLIGHT_SHARD_CHARACTERS),
}
"""One entry per name in `ce_models.registry.LABELLERS`. Builders run jobs, which `ce_models` cannot import."""
