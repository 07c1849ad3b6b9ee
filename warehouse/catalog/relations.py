"""The relations that the templates in `sql/views` read. Each covers several corpora, and has the column `corpus`."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from warehouse.catalog.concept_sql import apply_aliases
from warehouse.catalog.pooling import PartGroup, encode_list, scan_groups, scan_tables
from warehouse.catalog.termhood import GENERAL_ENGLISH_PATH, format_termhood, scan_candidates, scan_term_concepts
from warehouse.catalog.views import Views, quote_literal, scan_parquet
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import CRASH_REASON, TRAINING_KEY, Annotation, Corpus
from warehouse.storage.part_types import PartType

type Corpora = Mapping[str, Corpus]
"""By name. Never empty."""

MAX_KEYPHRASES = 50
"""The number of candidates that an annotation stores for each document."""
_NO_ANNOTATION = Annotation(model="")
_KEY_HASH = "('0x' || md5(key)[:15])::BIGINT"
"""The value of the mention column `key_hash` for the column `key`."""


class Relations(dict[str, str]):
    """The SQL for each placeholder of a template, built on first use."""

    def __init__(self, views: Views, corpora: Corpora) -> None:
        self._views, self._corpora = views, corpora

    def __missing__(self, placeholder: str) -> str:
        if placeholder in _SUBQUERIES:
            return self.setdefault(placeholder, f"({self.bind_template(f'concepts/{placeholder}')}\n)")
        return self.setdefault(placeholder, _BUILDERS[placeholder](self._views, self._corpora))

    def bind_template(self, name: str) -> str:
        """Return the SELECT of the SQL file `name` for all corpora.

        A template joins and groups by the column `corpus` of its relations. Alternatively it is written for one corpus,
        whose name is `{corpus}`. That is simpler, but a query of one corpus then opens the files of the others too.
        """
        template = read_sql(name)
        if "{corpus}" not in template:
            return template.format_map(self)
        if len(self._corpora) == 1:
            return template.format_map(CorpusRelations(self, quote_literal(*self._corpora)))
        select = template.format_map(CorpusRelations(self, "member.corpus_name"))
        members = f"(SELECT unnest({encode_list(list(self._corpora))}) AS corpus_name)"
        return f"SELECT result.* FROM {members} AS member, LATERAL ({select}\n) AS result"


class CorpusRelations(dict[str, str]):
    """The rows of `relations` that belong to the corpus that the SQL expression `corpus` names."""

    def __init__(self, relations: Relations, corpus: str) -> None:
        super().__init__(corpus=corpus)
        self._relations = relations

    def __missing__(self, placeholder: str) -> str:
        if placeholder in _CORPUS_BUILDERS:
            return _CORPUS_BUILDERS[placeholder](self)
        if placeholder in _CORPUS_SUBQUERIES:
            return f"({self.bind_template(_CORPUS_SUBQUERIES[placeholder])}\n)"
        return f"(SELECT * EXCLUDE (corpus) FROM {self._relations[placeholder]} WHERE corpus = {self['corpus']})"

    def bind_template(self, name: str) -> str:
        return read_sql(name).format_map(self)


def scan_corpus_parts(
    views: Views,
    corpora: Corpora,
    part_type: PartType,
    get_keys: Callable[[Corpus], Sequence[str | None]],
    *,
    hide_retired: bool = False,
) -> str:
    """Scan the parts that `get_keys` returns for each of `corpora`. `hide_retired` needs the column `version`."""
    groups = [
        PartGroup(get_keys(corpus), {"corpus": name}, corpus.retired_part if hide_retired else None)
        for name, corpus in corpora.items()
    ]
    return scan_groups(views, part_type, groups)


def get_annotation(corpus: Corpus) -> Annotation:
    """Return the current annotation of `corpus`, or one without parts."""
    return corpus.current_annotation or _NO_ANNOTATION


def _scan_documents(views: Views, corpora: Corpora) -> str:
    return scan_corpus_parts(
        views, corpora, PartType.DOCUMENTS, lambda corpus: corpus.document_parts, hide_retired=True
    )


def _scan_wiki_documents(views: Views, corpora: Corpora) -> str:
    return _scan_documents(views, {name: corpus for name, corpus in corpora.items() if corpus.wiki} or {"": Corpus()})


def _scan_rejects(views: Views, corpora: Corpora) -> str:
    """Scan the stored rejects, and the documents that crashed a worker, which also remain in `documents`."""
    stored = scan_corpus_parts(views, corpora, PartType.REJECTS, lambda corpus: [corpus.rejects_part])
    selects = [f"FROM {stored}"]
    for name, corpus in corpora.items():
        consequences = {TRAINING_KEY: "is excluded from training", corpus.current_annotation_key: "has no mentions"}
        for key, versions in corpus.crashing_documents.items():
            if versions and key in consequences:
                reason = quote_literal(f"{CRASH_REASON}, and so {consequences[key]}")
                documents = _scan_documents(views, {name: corpus})
                selects.append(
                    f"SELECT corpus, source, doc_id, {reason} AS reason FROM {documents} WHERE version IN {versions}"
                )
    return f"({' UNION ALL BY NAME '.join(selects)})"


def _scan_tagged(views: Views, corpora: Corpora) -> str:
    return scan_corpus_parts(
        views, corpora, PartType.TAGGED, lambda corpus: corpus.training.tagged_parts, hide_retired=True
    )


def _scan_angles(views: Views, corpora: Corpora) -> str:
    counted = {name: corpus for name, corpus in corpora.items() if corpus.training.ngrams_part} or {"": Corpus()}
    selects = []
    for name, corpus in counted.items():
        training = corpus.training
        slopes = views.scan_parts(PartType.NGRAMS, [training.ngrams_part])
        angles = read_sql("ngrams").format(source=slopes, unit=training.unit, reference_unit=training.reference_unit)
        selects.append(f"SELECT *, {quote_literal(name)} AS corpus FROM ({angles})")
    return f"({' UNION ALL '.join(selects)})"


def _scan_labels(views: Views, corpora: Corpora) -> str:
    groups = [
        PartGroup(labelling.parts, {"corpus": name, "labeller": labeller}, corpus.retired_part)
        for name, corpus in corpora.items()
        for labeller, labelling in corpus.training.labellings.items()
    ]
    return scan_groups(views, PartType.LABELS, groups or [PartGroup([], {"corpus": "", "labeller": ""})])


def _scan_stored_mentions(views: Views, corpora: Corpora) -> str:
    groups = [
        PartGroup(corpus.list_mention_parts(key) if key else [], {"corpus": name}, corpus.retired_part)
        for name, corpus in corpora.items()
        for key in [corpus.current_annotation_key]
    ]
    return scan_groups(views, PartType.MENTIONS, groups)


def _scan_mentions(views: Views, corpora: Corpora) -> str:
    return apply_aliases(_scan_stored_mentions(views, corpora), _scan_concepts(views, corpora), ["corpus"])


def has_format_1_mentions(views: Views, corpus: Corpus) -> bool:
    """Return whether the current annotation of `corpus` lacks the columns that were added since format 1."""
    key = corpus.current_annotation_key
    return key is not None and not views.has_current_columns(PartType.MENTIONS, corpus.list_mention_parts(key))


def _scan_search_mentions(views: Views, corpora: Corpora) -> str:
    """Scan the stored mentions with their search columns, which are computed here for parts of format 1."""
    outdated = {name: corpus for name, corpus in corpora.items() if has_format_1_mentions(views, corpus)}
    selects = []
    if current := {name: corpus for name, corpus in corpora.items() if name not in outdated}:
        selects.append(f"FROM {_scan_stored_mentions(views, current)}")
    if outdated:
        select = read_sql("search/format_1_mentions").format(
            mentions=_scan_stored_mentions(views, outdated), key_hash=_KEY_HASH, max_rank=MAX_KEYPHRASES
        )
        selects.append(f"({select})")
    return f"({' UNION ALL BY NAME '.join(selects)})"


def _scan_concepts(views: Views, corpora: Corpora) -> str:
    tables = [
        (annotation.concepts, {"corpus": name, "model": annotation.model})
        for name, corpus in corpora.items()
        for annotation in [get_annotation(corpus)]
    ]
    return scan_tables(views, tables, ["corpus"])


def _scan_all_mentions(views: Views, corpora: Corpora) -> str:
    groups = [
        PartGroup(
            corpus.list_mention_parts(key) if key else [],
            {
                "corpus": name,
                "annotation": key,
                "model": annotation.model,
                "nested": annotation.nested,
                "is_current": key == corpus.current_annotation_key,
            },
            corpus.retired_part,
        )
        for name, corpus, key, annotation in _iter_annotations(corpora)
    ]
    mentions = scan_groups(views, PartType.MENTIONS, groups)
    return apply_aliases(mentions, _scan_all_concepts(views, corpora), ["corpus", "annotation"])


def _scan_all_concepts(views: Views, corpora: Corpora) -> str:
    tables = [
        (annotation.concepts, {"corpus": name, "annotation": key})
        for name, _, key, annotation in _iter_annotations(corpora)
    ]
    return scan_tables(views, tables, ["corpus", "annotation"])


def _scan_articles(views: Views, _corpora: Corpora) -> str:
    return views.scan_parts(PartType.ARTICLES, [views.manifest.articles_part])


def _iter_annotations(corpora: Corpora) -> Iterator[tuple[str, Corpus, str, Annotation]]:
    for name, corpus in corpora.items():
        for key, annotation in (corpus.annotations or {"": _NO_ANNOTATION}).items():
            yield name, corpus, key, annotation


def _bind_part(part_type: PartType, get_key: Callable[[Corpus], str | None]) -> Callable[[Views, Corpora], str]:
    return lambda views, corpora: scan_corpus_parts(views, corpora, part_type, lambda corpus: [get_key(corpus)])


def _select_term_sentences(relations: Mapping[str, str]) -> str:
    keys = f"SELECT key FROM {relations['sought']}"
    candidates = f"(FROM {relations['counted_mentions']} WHERE key IN ({keys}))"
    return read_sql("terms/sentences").format(candidates=candidates, documents=relations["documents"])


def _select_frequent_concepts(relations: Mapping[str, str]) -> str:
    """Select the counted concepts whose stored `document_count` reaches the template's CTE `min_document_count`."""
    concepts = f"(FROM {relations['concepts']} WHERE document_count >= (FROM min_document_count))"
    return f"({read_sql('repeats/counted_concepts').format(concepts=concepts, discounts=relations['discounts'])})"


_BUILDERS: dict[str, Callable[[Views, Corpora], str]] = {
    "documents": _scan_documents,
    "wiki_documents": _scan_wiki_documents,
    "linking_pages": _scan_wiki_documents,
    "rejects": _scan_rejects,
    "tagged": _scan_tagged,
    "angles": _scan_angles,
    "labels": _scan_labels,
    "mentions": _scan_mentions,
    "search_mentions": _scan_search_mentions,
    "concepts": _scan_concepts,
    "corpora": lambda _views, corpora: f"(SELECT unnest({encode_list(list(corpora))}) AS corpus)",
    "stored_mentions": _scan_stored_mentions,
    "all_mentions": _scan_all_mentions,
    "all_concepts": _scan_all_concepts,
    "articles": _scan_articles,  # Shared by all corpora, so it lacks the column `corpus`.
    "decisions": _bind_part(PartType.DECISIONS, lambda corpus: corpus.review.decisions_part),
    "outcomes": _bind_part(PartType.REVIEW_OUTCOMES, lambda corpus: corpus.review.outcomes_part),
    "boilerplate": _bind_part(PartType.BOILERPLATE, lambda corpus: get_annotation(corpus).repeats.boilerplate_part),
    "duplicates": _bind_part(PartType.DUPLICATES, lambda corpus: get_annotation(corpus).repeats.duplicates_part),
    "discounts": _bind_part(PartType.DISCOUNTS, lambda corpus: get_annotation(corpus).repeats.discounts_part),
}

_SUBQUERIES = ("sought", "sought_mentions", "neighbouring_mentions")
"""Placeholders that stand for the file of the same name in `sql/concepts`."""

_CORPUS_BUILDERS: dict[str, Callable[[Mapping[str, str]], str]] = {
    "key_hash": lambda _: _KEY_HASH,
    "frequent_concepts": _select_frequent_concepts,
    "max_rank": lambda _: str(MAX_KEYPHRASES),
    "general_english": lambda _: scan_parquet([GENERAL_ENGLISH_PATH]),
    "term_concepts": lambda relations: scan_term_concepts(
        relations["counted_concepts"], relations["concepts"], relations["outcomes"]
    ),
    "scores": lambda relations: format_termhood(
        scan_candidates(relations["term_concepts"], relations["concepts"]), relations["outcomes"]
    ),
    "sentences": _select_term_sentences,
}
"""The further placeholders of a template for one corpus."""

_CORPUS_SUBQUERIES = {
    "counted_mentions": "repeats/counted_mentions",
    "counted_concepts": "repeats/counted_concepts",
    "counted_documents": "repeats/counted_documents",
    "aliases": "search/aliases",
    "keyphrase_keys": "search/keyphrase_keys",
    "keyphrase_lists": "search/keyphrase_lists",
    "written_dates": "dates/documents",
    "document_dates": "dates/parse",
    "selected_nodes": "graph/nodes",
    "associations": "graph/edges",
}
"""Placeholders of a template for one corpus that stand for another SQL file."""
