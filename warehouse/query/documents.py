"""Lookup of the document that a user names."""

from warehouse.errors import WorkspaceError
from warehouse.query.corpus_query import CorpusQuery

_MAX_LISTED_MATCHES = 5


def find_document_id(query: CorpusQuery, name: str) -> str:
    """Return the id of the one document whose id, path (or the end of it) or title is `name`, in that precedence."""
    conditions = ("doc_id = $1", "ends_with('/' || source, '/' || ltrim($1, './'))", "lower(title) = lower($1)")
    for condition in conditions:
        rows = query.connection.execute(
            f"SELECT doc_id, source, count(*) OVER () FROM {query.relations['documents']} "
            f"WHERE redirect IS NULL AND {condition} ORDER BY source, doc_id LIMIT {_MAX_LISTED_MATCHES}",
            [name],
        ).fetchall()
        if len(rows) == 1:
            return str(rows[0][0])
        if rows:
            matches = ", ".join(f"{doc_id!r} ({source})" for doc_id, source, _ in rows)
            raise WorkspaceError(f"{name!r} matches {rows[0][2]:,} documents. Specify an id, such as {matches}.")
    raise WorkspaceError(
        f"The corpus {query.corpus_name!r} has no document with the id, path or title {name!r}. "
        'To list them: conceptmill sql "SELECT corpus, doc_id, title, source FROM documents"'
    )
