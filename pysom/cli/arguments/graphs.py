"""The options of ``pysom graph``."""

from argparse import ArgumentParser, BooleanOptionalAction

from pysom.cli.arguments.reading import add_flag
from pysom.cli.arguments.values import positive_number

# Those of pysom.graphs.readers, which is too slow to import for --help.
FORMATS = ["edgelist", "matrix", "adjlist", "sif", "lgl", "gml", "graphml", "gexf", "pajek", "mtx"]


def add_graph_options(parser: ArgumentParser) -> None:
    parser.epilog = "-o also takes .gexf and .graphml: the graph with its communities, for Gephi."
    parser.add_argument(
        "file", metavar="FILE", help="an edge list, CSV, GML, GraphML, GEXF, Pajek or Matrix Market"
    )
    parser.add_argument(
        "--resolution",
        type=positive_number,
        help="higher gives smaller communities; 1 gives the best modularity (default: chosen)",
    )
    parser.add_argument("--beta", type=float, help="the map's diffusion time (default: chosen)")

    group = parser.add_argument_group("reading the graph")
    group.add_argument(
        "--vertices", metavar="FILE", help="a table of the vertices' names and attributes"
    )
    group.add_argument("--format", choices=FORMATS, help="default: found from the file")
    group.add_argument(
        "--weight", default="auto", help='the attribute or column of weights, or "none"'
    )
    group.add_argument(
        "--ends", nargs=2, metavar="COLUMN", help="the two columns that hold an edge's ends"
    )
    group.add_argument(
        "--bipartite",
        action="store_true",
        help="the two ends are different things, even where their ids are equal",
    )
    add_flag(
        group, "columns", "the only columns of the edges to read; without a header, names for all"
    )
    add_flag(group, "ignore", "columns of the edges, or attributes of the vertices, to leave out")
    add_flag(group, "class_attribute", "the attribute of the vertices that colours the pictures")
    add_flag(group, "name_attribute", "the attribute that names a vertex")
    add_flag(group, "header")
    add_flag(group, "decimal")
    add_flag(group, "encoding", "default: utf-8")
    group.add_argument(
        "--comments", action=BooleanOptionalAction, help="whether # and %% start comment lines"
    )
