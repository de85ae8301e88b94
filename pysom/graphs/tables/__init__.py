"""Graphs in tables, be they files or DataFrames: edge lists, matrices, and tables of vertices."""

from dataclasses import replace

from pysom.files.options import Options
from pysom.files.tables import Table
from pysom.graphs.edges import Listing
from pysom.graphs.tables.choice import Choice
from pysom.graphs.tables.edge_table import list_edges
from pysom.graphs.tables.matrix import is_matrix, list_matrix


def list_table(table: Table, choice: Choice, options: Options | None = None) -> Listing:
    if not len(table):
        return list_edges(table, choice)
    if options is None or not (options.columns or options.ignore):
        return (list_matrix if is_matrix(table, choice) else list_edges)(table, choice)
    # A number counts the file's columns, some of which are about to be left out.
    ends = choice.ends and [table.find(end).name for end in choice.ends]
    weight = choice.weight if choice.weight in ("auto", None) else table.find(choice.weight).name
    chosen = table.select(Options(columns=options.columns, ignore=options.ignore), is_strict=False)
    listing = list_table(chosen, replace(choice, ends=ends, weight=weight))
    listing.ignored = [name for name in options.ignore or () if table.get(name)]
    return listing
