"""The concept graph of a corpus. `sql/graph` selects the nodes and weighs the edges."""

from typing import NamedTuple

from warehouse.query.corpus_query import CorpusQuery


class Graph(NamedTuple):
    """The names of two temporary tables, with the columns of the macros `graph_nodes` and `graph_edges`."""

    nodes: str
    edges: str


def build_graph(query: CorpusQuery, max_nodes: int) -> Graph:
    nodes = query.materialize("selected_nodes", query.call_template("graph/nodes", max_nodes=max_nodes))
    # Nodes and edges then share one scan of the mentions.
    query.materialize(
        "counted_mentions",
        f"""(
            SELECT version, passage, key, start_char, end_char, salience
            FROM {query.relations["counted_mentions"]} AS mention SEMI JOIN {nodes} USING (key)
        )""",
    )
    return Graph(
        query.materialize("nodes", f"{query.call_template('views/graph_nodes')} ORDER BY score DESC, concept_key"),
        query.materialize("edges", f"{query.call_template('views/graph_edges')} ORDER BY weight DESC, source, target"),
    )
