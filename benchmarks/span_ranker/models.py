"""The training command of each model. Each has a separate workspace, so that several can train concurrently."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks import gold
from benchmarks.commands import ensure_model
from benchmarks.span_ranker import spancat
from ce_models.documents import LabelledDocument

DISTILBERT, BERT, ROBERTA = "distilbert/distilbert-base-cased", "google-bert/bert-base-cased", "FacebookAI/roberta-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEACHER = "distilbert"
_NO_TIME_LIMIT = ["--max-minutes", 10_000]
"""The epoch count bounds each run, so that a slower machine takes the same steps."""


@dataclass(frozen=True)
class ModelStore:
    gold_directory: Path
    directory: Path
    vectors_path: Path | None = None
    use_full_schedule: bool = False
    """Whether to train for the 100 epochs of Table 3, with early stopping, instead of a few."""

    def get_data_path(self, name: str) -> Path:
        return self.directory / "data" / f"{name}.jsonl"

    def load_dataset(self, name: str) -> list[LabelledDocument]:
        return gold.load_labelled(self.get_data_path(name))

    def ensure_model(self, name: str) -> Path:
        if name == "distilled":
            teacher = f"{self.ensure_model(TEACHER)}:bfloat16=on"
            arguments = ["fast", "--teacher", teacher, *self._get_data_options("genia")]
        else:
            arguments = ["span-ranker", *self._get_training_options()[name]]
        return ensure_model(self.directory / name, name, *arguments, *_NO_TIME_LIMIT)

    def ensure_spancat(self, minutes: float) -> Path:
        if not (directory := self.directory / "spancat").exists():
            spancat.train_pipeline(
                self.load_dataset("genia-train"), self.load_dataset("genia-dev"), 60 * minutes, directory
            )
        return directory

    def _get_training_options(self) -> dict[str, list[object]]:
        def use_paper_preset(epochs: int, *options: object, dataset: str = "genia") -> list[object]:
            schedule = [] if self.use_full_schedule else ["--set", f"epochs={epochs}", f"validations={min(epochs, 2)}"]
            return [*self._get_data_options(dataset), "--preset", "paper", *schedule, *options]

        def use_encoder(encoder: str, *overrides: str) -> list[object]:
            return ["--encoder", encoder, "--set", "epochs=2", "validations=2", "ranker_share=0.02", *overrides]

        lower_recall = ["--set", "classifier_recall=0.975"]
        vectors = ["--vectors", self.vectors_path] if self.vectors_path else []
        conll = self.gold_directory / "conll2003"
        conll_data = ["--data", conll / "eng.train.gz", "--dev", conll / "eng.testa.gz"]
        acter_data = ["--data", *map(self.get_data_path, ("corp", "wind")), "--dev", self.get_data_path("equi-sample")]
        return {
            "random": use_paper_preset(5),
            "vectors": use_paper_preset(5, *vectors, *lower_recall),
            "tags": use_paper_preset(5, *lower_recall, "--set", "tags=yes"),
            "encoder": use_paper_preset(1, *lower_recall, "--encoder", DISTILBERT),
            "all": use_paper_preset(1, *lower_recall, "--encoder", DISTILBERT, *vectors, "--set", "tags=yes"),
            "by-abstract": use_paper_preset(5, dataset="abstracts"),
            "long-spans": use_paper_preset(3, *lower_recall, "--set", "max_length=15"),
            "lstm": [*self._get_data_options("genia"), "--set", "epochs=10"],
            "distilbert": [*self._get_data_options("genia"), *use_encoder(DISTILBERT, "epochs=1", "validations=1")],
            "conll": [*conll_data, *use_encoder(BERT, "encoder_learning_rate=6e-5")],
            "acter": [*acter_data, *use_encoder(ROBERTA, "encoder_learning_rate=4e-5", "validations=1")],
            "acter-small": [
                *acter_data,
                *use_encoder(
                    MINILM, "encoder_learning_rate=1.5e-4", "validations=1", "ranker_share=0.01", "max_length=6"
                ),
            ],
        }

    def _get_data_options(self, dataset: str) -> list[object]:
        return ["--data", self.get_data_path(f"{dataset}-train"), "--dev", self.get_data_path(f"{dataset}-dev")]
