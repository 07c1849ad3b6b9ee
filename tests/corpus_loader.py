"""Loads files into a corpus without annotating them, which is several times as fast as the `annotate` command."""

from dataclasses import dataclass
from pathlib import Path

from beam_jobs.execution.options import ExecutionOptions
from flows.context import open_step_context
from flows.settings import AnnotateSettings
from flows.steps.ingest import load_files
from warehouse.catalog.connections import load_published_views, open_connection


@dataclass
class CorpusLoader:
    workspace: Path
    summary: str = ""

    def __call__(self, *paths, **options):
        """Load `paths`, and return the counts of the changes, or None if the input is unchanged."""
        settings = AnnotateSettings(corpus="c", paths=tuple(map(str, paths)), **options)
        with open_step_context(self.workspace, "annotate", {}, ExecutionOptions(worker_count=1)) as context:
            load_files(context, settings)
        self.summary = "\n".join(context.summary)
        counts = context.result.get("load")
        return counts and {name: count for name, count in counts.items() if count}

    def sql(self, query):
        with open_connection(load_published_views(self.workspace)) as connection:
            return connection.execute(query).fetchall()

    def get_texts(self):
        return dict(self.sql("SELECT doc_id, text FROM documents"))
