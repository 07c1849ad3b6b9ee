"""Write a concept graph as GraphML, or one of its tables as Parquet."""

import json
from collections.abc import Iterator
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from duckdb import DuckDBPyConnection

from warehouse.catalog.connections import fetch_dicts
from warehouse.output.control_characters import INVALID_XML_CHARACTER
from warehouse.query.graph import Graph
from warehouse.storage.manifest import Row

_ATTRIBUTE_TYPES = {
    "node": {
        # Gephi and Cytoscape display the attribute `label`.
        "label": "string",
        "concept": "string",
        "type": "string",
        "entity": "string",
        "score": "double",
        "mention_count": "long",
        "document_count": "long",
        "doc_ids": "string",
    },
    "edge": {"weight": "double", "document_count": "long", "doc_ids": "string"},
}


def write_graphml(connection: DuckDBPyConnection, graph: Graph, file: IO[bytes]) -> None:
    """A node's id is its concept key. GraphML has no lists, so `doc_ids` is a JSON array."""
    file.writelines(INVALID_XML_CHARACTER.sub("\ufffd", line).encode() for line in _iter_lines(connection, graph))


def write_parquet(connection: DuckDBPyConnection, table: str, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    pq.write_table(connection.sql(f"FROM {table}").to_arrow_table(), file, compression="zstd")


def _iter_lines(connection: DuckDBPyConnection, graph: Graph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for element, types in _ATTRIBUTE_TYPES.items():
        for name, type_name in types.items():
            yield f'  <key id="{element}_{name}" for="{element}" attr.name="{name}" attr.type="{type_name}"/>\n'
    yield '  <graph edgedefault="undirected">\n'
    for node in fetch_dicts(connection, f"SELECT *, concept AS label FROM {graph.nodes}"):
        yield f"    <node id={quoteattr(node['concept_key'])}>{_format_data('node', node)}</node>\n"
    for edge in fetch_dicts(connection, f"FROM {graph.edges}"):
        endpoints = f"source={quoteattr(edge['source'])} target={quoteattr(edge['target'])}"
        yield f"    <edge {endpoints}>{_format_data('edge', edge)}</edge>\n"
    yield "  </graph>\n</graphml>\n"


def _format_data(element: str, row: Row) -> str:
    values = row | {"doc_ids": json.dumps(row["doc_ids"], ensure_ascii=False)}
    return "".join(
        f'<data key="{element}_{name}">{escape(str(values[name]))}</data>'
        for name in _ATTRIBUTE_TYPES[element]
        if values[name] is not None
    )
