"""The scenarios of the fault run. Each creates its inputs and its original workspace in `directory`."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from benchmarks.commands import run_conceptmill
from tests.document_files import build_docx, build_pdf, draw_lines, format_paragraph, format_run
from tests.faults.scenario import Scenario
from tests.s3_server import S3Server

_EXAMPLE_DUMP = Path(__file__).parents[2] / "examples" / "example-wiki.xml"
_TERMS = ["boiler", "gear pump", "relief valve", "steam turbine", "weir", "crankshaft", "heat exchanger", "Danube"]


@dataclass
class ScenarioFactory:
    directory: Path
    trial_directory: Path
    rng: Random
    document_count: int
    s3_server: S3Server

    def create_annotate_scenario(self) -> Scenario:
        """The new input adds, changes and removes documents, so the run also compacts and frees parts."""
        new_texts = {
            doc_id: self._old_texts[doc_id] if doc_id % 4 == 1 and doc_id in self._old_texts else self._generate_text()
            for doc_id in range(1, self.document_count + 1)
        }
        workspace = self._annotated_workspace
        return self._create_scenario(workspace, "annotate", *self._write_input(new_texts), "--workers", 2)

    def create_lake_scenario(self) -> Scenario:
        """Annotate a bucket with a Delta table and one file of each document format, after most of them changed."""
        import pyarrow as pa
        from deltalake import write_deltalake

        url, table_directory = self.s3_server.create_bucket(), self.directory / "table"

        def upload_objects() -> None:
            rows = [{"id": f"row-{index}", "text": self._generate_text()} for index in range(20)]
            write_deltalake(table_directory, pa.Table.from_pylist(rows), mode="overwrite")
            self.s3_server.upload_directory(url, "table", table_directory)
            text = self._generate_text(sentence_count=1)
            documents = {
                "a.pdf": build_pdf([draw_lines([text])]),
                "a.html": f"<p>{text}",
                "a.md": text,
                "a.txt": "Weir",
            }
            self.s3_server.put_objects(url, documents | {"a.docx": build_docx(format_paragraph(format_run(text)))})

        command = ["annotate", url, "--corpus", "c", "--prune"]
        upload_objects()
        run_conceptmill(workspace := self.directory / "lake", *command)
        upload_objects()
        return self._create_scenario(workspace, *command)

    def create_run_scenario(self) -> Scenario:
        """Run the whole pipeline on a workspace with the first pages of the dump."""
        run_conceptmill(workspace := self.directory / "first pages", "ingest", _EXAMPLE_DUMP, "--limit", 5)
        return self._create_scenario(workspace, "run", _EXAMPLE_DUMP, "--workers", 2)

    def create_link_scenario(self) -> Scenario:
        run_conceptmill(workspace := self.directory / "wiki", "ingest", _EXAMPLE_DUMP)
        return self._create_scenario(workspace, "link", "--name", "linked")

    def create_review_scenario(self) -> Scenario:
        (path := self.directory / "reviewed.csv").write_text("concept,status\nboiler,accepted\nweir,rejected\n")
        return self._create_scenario(self._annotated_workspace, "review", "c", path)

    def create_drop_scenario(self) -> Scenario:
        return self._create_scenario(self._annotated_workspace, "drop", "c", is_repeatable=False)

    def create_rename_scenario(self) -> Scenario:
        return self._create_scenario(self._annotated_workspace, "rename", "c", "d", is_repeatable=False)

    def _create_scenario(self, workspace: Path, *command: object, is_repeatable: bool = True) -> Scenario:
        return Scenario(workspace, command, self.trial_directory, self.rng, is_repeatable)

    @cached_property
    def _old_texts(self) -> dict[int, str]:
        return {doc_id: self._generate_text() for doc_id in range(self.document_count)}

    @cached_property
    def _annotated_workspace(self) -> Path:
        run_conceptmill(workspace := self.directory / "annotated", "annotate", *self._write_input(self._old_texts))
        return workspace

    def _generate_text(self, sentence_count: int = 40) -> str:
        return " ".join(
            f"The {self.rng.choice(_TERMS)} of unit {self.rng.getrandbits(40):x} feeds a {self.rng.choice(_TERMS)}."
            for _ in range(sentence_count)
        )

    def _write_input(self, texts_by_id: dict[int, str]) -> list[object]:
        """Write the input file, and return the arguments of `annotate` for it."""
        rows = [{"id": doc_id, "year": 2020 + doc_id % 3, "text": text} for doc_id, text in texts_by_id.items()]
        path = self.directory / "input.jsonl"
        path.write_text("\n".join(map(json.dumps, [*rows, {"id": "no text"}])), encoding="utf-8")
        return [path, "--corpus", "c", "--prune"]
