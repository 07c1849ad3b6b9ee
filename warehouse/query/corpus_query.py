"""Run the templates of views and macros on one corpus, with intermediate results in temporary tables."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from warehouse.catalog.relations import CorpusRelations, Relations
from warehouse.catalog.views import Views, quote_literal
from warehouse.storage.corpus import Corpus

type Argument = str | int | None


@dataclass(frozen=True)
class CorpusQuery:
    connection: DuckDBPyConnection
    views: Views
    corpus_name: str
    corpus: Corpus
    relations: CorpusRelations

    def call_template(self, name: str, **arguments: Argument) -> str:
        """Return a relation with the rows of the SQL file `name`, whose macro parameters are `arguments`."""
        macro = f"template_{name.replace('/', '_')}"
        select = self.relations.bind_template(name)
        self.connection.execute(f"CREATE OR REPLACE TEMP MACRO {macro}({', '.join(arguments)}) AS TABLE {select}")
        return f"{macro}({', '.join(map(_format_argument, arguments.values()))})"

    def materialize(self, placeholder: str, relation: str) -> str:
        """Store the rows of `relation`, bind `placeholder` to them, and return the name of their table."""
        table = self.relations[placeholder] = f"stored_{placeholder}"
        self.connection.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS FROM {relation}")
        return table


def create_corpus_query(
    connection: DuckDBPyConnection, views: Views, corpus_name: str, corpus: Corpus | None = None
) -> CorpusQuery:
    """`corpus` replaces the manifest's corpus `corpus_name`, for example with a subset of its parts."""
    corpus = corpus or views.manifest.get_corpus(corpus_name)
    relations = CorpusRelations(Relations(views, {corpus_name: corpus}), quote_literal(corpus_name))
    return CorpusQuery(connection, views, corpus_name, corpus, relations)


def _format_argument(value: Argument) -> str:
    if value is None:
        return "NULL::VARCHAR"
    return quote_literal(value) if isinstance(value, str) else f"{value:d}"
