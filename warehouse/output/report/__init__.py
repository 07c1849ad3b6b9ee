"""One self-contained HTML page about a corpus. Its size is bounded, independently of the corpus."""

import base64
import hashlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from warehouse.output.report.concepts import ReportConcept, fetch_concepts
from warehouse.output.report.diagnostics import Diagnostics
from warehouse.output.report.overview import RANKED_TYPES, rank_distinctive_terms, rank_names
from warehouse.output.report.timeline import fetch_timeline
from warehouse.query.corpus_query import CorpusQuery
from warehouse.query.dates import DocumentDates

_DIRECTORY = Path(__file__).parent
_SCRIPTS = ("concept_list.js", "timeline.js", "concept_map.js")
_TYPE_LABELS = {
    "term": "Terms",
    "person": "People",
    "organization": "Organizations",
    "location": "Locations",
    "event": "Events",
    "work": "Works",
    "product": "Products",
    "name": "Other names",
}
_MIN_DOCUMENTS_TO_RANK = 50
"""A smaller corpus is ranked by mentions, because its document counts have too many ties."""


def render_report(query: CorpusQuery, title: str, dates: DocumentDates | None, model_scores: Mapping[str, Any]) -> str:
    diagnostics = Diagnostics(query.connection, query.views, query.corpus_name, model_scores)
    concepts, totals = fetch_concepts(query), diagnostics.fetch_totals()
    count_name = "document_count" if totals["documents"] >= _MIN_DOCUMENTS_TO_RANK else "mention_count"
    script = "\n".join((_DIRECTORY / name).read_text(encoding="utf-8") for name in _SCRIPTS)

    environment = Environment(
        loader=FileSystemLoader(_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "clip": _truncate_text}
    return environment.get_template("page.html").render(
        title=title,
        totals=totals,
        annotation=diagnostics.annotation,
        concepts=concepts,
        count_name=count_name,
        distinctive_terms=rank_distinctive_terms(concepts, count_name),
        top_names={name: rank_names(concepts, name, count_name) for name in RANKED_TYPES},
        types=_list_types(concepts),
        type_labels=_TYPE_LABELS,
        has_relations=any(concept.related for concept in concepts),
        timeline=fetch_timeline(query, dates) if dates and concepts else None,
        diagnostics=diagnostics,
        style=(_DIRECTORY / "page.css").read_text(encoding="utf-8"),
        script=script,
        # The Content-Security-Policy allows only the script with this hash.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _list_types(concepts: list[ReportConcept]) -> list[str]:
    """Return the built-in types of `concepts` in their usual order, and then the others by frequency."""
    counts = Counter(concept.type for concept in concepts if concept.type)
    return [
        *filter(counts.__contains__, _TYPE_LABELS),
        *(name for name, _ in counts.most_common() if name not in _TYPE_LABELS),
    ]


def _truncate_text(value: object, max_length: int = 120) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
