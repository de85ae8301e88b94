"""The options of ``pysom graph``."""

from argparse import ArgumentParser, BooleanOptionalAction

from pysom.cli.arguments.values import positive_number

# Those of pysom.graphs.readers, which is too slow to import for --help.
FORMATS = ["edgelist", "matrix", "adjlist", "sif", "lgl", "gml", "graphml", "gexf", "pajek", "mtx"]


def add_graph_options(parser: ArgumentParser) -> None:
    parser.epilog = "-o also takes .gexf and .graphml: the graph with its communities, for Gephi."
    parser.add_argument(
        "file", metavar="FILE", help="an edge list, CSV, GML, GraphML, GEXF, Pajek or Matrix Market"
    )
    parser.add_argument("--classes", metavar="ATTRIBUTE", help="colour pictures by this attribute")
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
    for flag, purpose in [
        ("--columns", "the only columns of the edges to read; without a header, names for all"),
        ("--ignore", "columns of the edges, or attributes of the vertices, to leave out"),
    ]:
        group.add_argument(
            flag, metavar="NAMES", action="extend", type=lambda text: text.split(","), help=purpose
        )
    group.add_argument("--name-attribute", metavar="NAME", help="the one that names a vertex")
    group.add_argument(
        "--header", action=BooleanOptionalAction, help="whether an edge list has a header"
    )
    group.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help='the decimal mark, "." or ","'
    )
    group.add_argument(
        "--comments", action=BooleanOptionalAction, help="whether # and %% start comment lines"
    )
