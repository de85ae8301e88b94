"""The options of ``pysom graph``."""

import argparse
from argparse import ArgumentParser


def add_graph_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="an edge list, CSV, GML, GraphML, GEXF, Pajek or Matrix Market"
    )
    formats = ["edgelist", "gml", "graphml", "gexf", "pajek", "mtx"]
    parser.add_argument("--format", choices=formats, help="default: found from the file")
    parser.add_argument(
        "--weight", default="auto", help='the attribute or column of weights, or "none"'
    )
    parser.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether an edge list has a header"
    )
    parser.add_argument("--classes", metavar="ATTRIBUTE", help="colour pictures by this attribute")
    parser.add_argument("--beta", type=float, help="the diffusion time (default: chosen)")
