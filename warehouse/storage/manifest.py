"""The state of a workspace. Replacing `manifest.json` is the single step that commits a change.

The names passed to `serialize_as` and `reference_parts` are the storage format. Adding, removing or changing one
requires a migration. Attribute names can change freely.
"""

import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from warehouse.errors import InvalidManifestError, WorkspaceError
from warehouse.storage.column_check import ColumnCheck
from warehouse.storage.corpus import Corpus
from warehouse.storage.migrations import FORMAT_VERSION, NewerFormatError, migrate_manifest
from warehouse.storage.part_store import PartId
from warehouse.storage.part_types import PartType
from warehouse.storage.references import list_referenced_parts, reference_parts
from warehouse.storage.serialization import decode_value, encode_dataclass, serialize_as

MANIFEST_FILE = "manifest.json"

Row = dict[str, Any]


def format_timestamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}"


@dataclass
class Manifest:
    format_version: int = field(default=FORMAT_VERSION, metadata=serialize_as("format_version"))
    catalog_number: int = field(default=0, metadata=serialize_as("catalog"))
    """The catalog that shows this state."""
    root: str = field(default="", metadata=serialize_as("root"))
    """The path of the workspace when that catalog was written."""
    corpora: dict[str, Corpus] = field(default_factory=dict, metadata=serialize_as("corpora"))
    articles_part: str | None = field(default=None, metadata=reference_parts("articles", PartType.ARTICLES))
    anchor_counts_part: str | None = field(
        default=None, metadata=reference_parts("anchor_counts", PartType.ANCHOR_COUNTS, is_cache=True)
    )
    models: dict[str, Row] = field(default_factory=dict, metadata=serialize_as("models"))
    evaluations: dict[str, Row] = field(default_factory=dict, metadata=serialize_as("evaluations"))
    runs: list[Row] = field(default_factory=list, metadata=serialize_as("runs"))
    """The latest runs. The run log has the earlier ones, and those that changed nothing else."""
    column_check: ColumnCheck = field(default_factory=ColumnCheck, metadata=serialize_as("column_check", is_cache=True))

    def get_corpus(self, name: str) -> Corpus:
        if name not in self.corpora:
            available = f"Available corpora: {', '.join(self.corpora)}." if self.corpora else "It is empty."
            raise WorkspaceError(f"The workspace has no corpus {name!r}. {available}")
        return self.corpora[name]

    @property
    def wikis(self) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.corpora.items() if corpus.wiki}

    def get_wiki_corpus(self, name: str) -> Corpus:
        if name not in (wikis := self.wikis):
            advice = f"Use --corpus {next(iter(wikis))}." if wikis else "Run `conceptmill ingest DUMP` first."
            raise WorkspaceError(f"This step requires a wiki, and the workspace has no wiki corpus {name!r}. {advice}")
        return wikis[name]

    def get_or_create_corpus(self, name: str) -> Corpus:
        return self.corpora.setdefault(name, Corpus())

    def drop_corpus(self, name: str) -> None:
        """Remove the corpus `name`. All models, evaluations and runs are kept."""
        if self.get_corpus(name).wiki:
            # The part is derived from the links of all wikis. The commit derives it again from the remaining ones.
            self.articles_part = self.anchor_counts_part = None
        del self.corpora[name]

    def rename_corpus(self, name: str, new_name: str) -> None:
        self.get_corpus(name)
        if new_name in self.corpora:
            raise WorkspaceError(f"The corpus {new_name!r} already exists. Choose another NEW_NAME, or drop it first.")
        # The order of the corpora is an input of the articles part's key, so it is preserved.
        self.corpora = {new_name if key == name else key: corpus for key, corpus in self.corpora.items()}

    @property
    def model_keys(self) -> dict[str, str]:
        """The part key of each model, by name."""
        return {name: model["part"] for name, model in self.models.items()}

    def get_model_key(self, name: str) -> str | None:
        return self.model_keys.get(name)

    def register_model(
        self, name: str, key: str, *, architecture: str, settings: Row, origin: Row, scores: Row
    ) -> None:
        """Name the model part `key`. The other arguments are the columns of the `models` view."""
        columns = {"architecture": architecture, "settings": settings, "origin": origin, "scores": scores}
        self.models[name] = {"part": key, **columns}

    def promote_model(self, candidate: str, name: str) -> None:
        """Make `name` refer to the model `candidate`, which also keeps its own name."""
        self.models[name] = self.models[candidate]

    def drop_model(self, name: str) -> None:
        del self.models[name]

    def record_evaluation(self, key: str, row: Row) -> Row:
        """Store `row` unless `key` has one already, and return the stored row."""
        return self.evaluations.setdefault(key, row)

    def record_run(
        self, *, command: str, settings: Row, started_at: datetime, seconds: float | None, status: str, result: Row
    ) -> None:
        self.runs.append(
            {
                "run_id": self.runs[-1]["run_id"] + 1 if self.runs else 1,
                "command": command,
                "started_at": format_timestamp(started_at),
                "seconds": seconds,
                "status": status,
                "settings": settings,
                "result": result,
            }
        )

    def list_parts(self) -> list[PartId]:
        """Return the type and key of every referenced part, once each. `gc` deletes all other parts."""
        parts = list_referenced_parts(self)
        parts += [(PartType.MODELS, key) for key in self.model_keys.values()]
        for corpus in self.corpora.values():
            for annotation_key in corpus.annotations:
                parts += [(PartType.MENTIONS, key) for key in corpus.list_mention_parts(annotation_key)]
        return list(dict.fromkeys(parts))

    def to_json(self) -> str:
        return json.dumps(self, default=encode_dataclass, indent=1)

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the manifest in `directory`, and migrate it in memory."""
        path = directory / MANIFEST_FILE
        try:
            return decode_value(cls, migrate_manifest(json.loads(path.read_bytes())), "manifest")
        except FileNotFoundError, NotADirectoryError:
            raise InvalidManifestError(
                f"There is no workspace in {directory}. Specify one with -w, or create it with run, ingest or annotate."
            ) from None
        except NewerFormatError as error:
            raise WorkspaceError(f"The workspace {directory} needs a newer release of Conceptmill: {error}.") from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InvalidManifestError(f"{path} is corrupt, or is not a Conceptmill manifest ({error!r}).") from None
