"""Plot Figures 3 to 6 from the spans that pass a model's classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

import ce_models
from benchmarks import gold
from ce_models.documents import IntArray, LabelledDocument, Mask

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TERM_RATIO = 0.23
LENGTHS = range(1, 16)
_RATIOS = np.arange(8, 31) / 100


@dataclass(frozen=True)
class Ranking:
    """Candidate spans in descending order of score."""

    is_term: Mask
    lengths: IntArray
    gold_count: int
    word_count: int

    @classmethod
    def from_model(cls, model_directory: Path, dataset: Sequence[LabelledDocument]) -> Self:
        spans = ce_models.load(f"{model_directory}:threshold=0").find_spans(gold.get_documents(dataset), nested=True)
        spans = spans[np.argsort(-spans.score, kind="stable")]
        is_term = [
            (start, end) in dataset[index].spans
            for index, start, end in zip(spans.document, spans.start, spans.end, strict=True)
        ]
        lengths = [len(surface.split()) for surface in spans.get_surfaces(gold.get_texts(dataset))]
        gold_count = sum(len(labelled.spans) for labelled in dataset)
        return cls(np.array(is_term), np.array(lengths), gold_count, gold.count_words(dataset))

    def select_top(self, ratio: float | None = None, max_length: int = max(LENGTHS)) -> Mask:
        """Return `is_term` of the best `ratio` × words spans of at most `max_length` words, or of all of them."""
        return self.is_term[self.lengths <= max_length][: round(ratio * self.word_count) if ratio else None]

    def compute_scores(self, ratio: float | None = None, max_length: int = max(LENGTHS)) -> dict[str, float]:
        return gold.score_selection(self.select_top(ratio, max_length), self.gold_count)


def plot_figures(long_span_ranking: Ranking, ranking: Ranking, output_path: Path) -> None:
    from matplotlib.figure import Figure  # An optional dependency that the tables do not require.

    figure = Figure(figsize=(9, 6.4), layout="constrained")
    (axes_3, axes_4), (axes_5, axes_6) = figure.subplots(2, 2)
    for axes, title, ratio in ((axes_3, "Figure 3: classifier", None), (axes_4, "Figure 4: ranker", TERM_RATIO)):
        _plot_scores(axes, LENGTHS, [long_span_ranking.compute_scores(ratio, length) for length in LENGTHS])
        axes.set(title=title, xlabel="Maximum span length", xticks=LENGTHS[::2])

    _plot_scores(axes_5, _RATIOS, [ranking.compute_scores(ratio) for ratio in _RATIOS])
    axes_5.set(title="Figure 5: ranker by term ratio", xlabel="Term ratio")
    true_positives = [ranking.select_top(ratio).sum() for ratio in _RATIOS]
    count_axes = axes_5.twinx()
    count_axes.plot(_RATIOS, _RATIOS * ranking.word_count, ":", color="0.3", label="K")
    count_axes.plot(_RATIOS, true_positives, "--", color="0.3", label="true positives")
    count_axes.axhline(ranking.gold_count, color="0.7", label="gold terms")
    count_axes.set(ylabel="Spans", ylim=(0, 0.32 * ranking.word_count))
    count_axes.legend(loc="lower center", fontsize="small")

    axes_6.bar(_RATIOS[1:], np.diff(true_positives), width=0.008)
    axes_6.set(title="Figure 6: true positives by rank", xlabel="Term ratio", ylabel="True positives in each 0.01")
    figure.savefig(output_path, dpi=90)


def _plot_scores(axes: Axes, x_values: ArrayLike, rows: Sequence[dict[str, float]]) -> None:
    for name in rows[0]:
        axes.plot(x_values, [row[name] for row in rows], marker=".", label=name)
    axes.set(ylim=(0, 1))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", fontsize="small")
