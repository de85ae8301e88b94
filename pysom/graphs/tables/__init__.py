"""Graphs in tables, be they files or DataFrames: edge lists, matrices, and tables of vertices."""

from typing import Any

from pysom.files.tables import Table, from_frame
from pysom.graphs.edges import Listing
from pysom.graphs.tables.choice import Choice
from pysom.graphs.tables.edge_table import list_edges
from pysom.graphs.tables.matrix import is_matrix, list_matrix


def list_table(table: Table, choice: Choice) -> Listing:
    """A table whose header is known."""
    return list_matrix(table, choice) if is_matrix(table, choice) else list_edges(table, choice)


def list_frame(frame: Any, weight: str | None) -> Listing:
    return list_table(from_frame(frame, keeps_numbers=True), Choice(weight=weight))
