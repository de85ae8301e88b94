"""The options of every command that draws a map."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction

from pysom.cli.arguments.values import whole_number

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl")
OUTPUT_SUFFIXES = (*TABLE_SUFFIXES, ".html", ".png", ".svg", ".pdf", ".pysom")
_RESULTS = (
    "write the table (.csv, .tsv, .jsonl), picture (.png, .svg, .pdf), explorer (.html) or "
    "model (.pysom); may be repeated (default: the table, on standard output)"
)


def add_map_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", action="append", help=_RESULTS)
    group = parser.add_argument_group("map")
    group.add_argument("--shape", type=_shape, default="auto", help="ROWSxCOLUMNS (default: auto)")
    group.add_argument("--hexagonal", action="store_true", help="use a hexagonal grid")
    group.add_argument(
        "--clusters", type=whole_number(1), metavar="K", help="default: chosen from the data"
    )


def add_mapping_options(parser: ArgumentParser) -> None:
    """Those of ``pysom map`` alone."""
    parser.add_argument("--toroidal", action="store_true", help="join the map's opposite edges")
    parser.add_argument(
        "--scale",
        action=BooleanOptionalAction,
        help="put a table's columns on one scale (default: yes)",
    )


def add_placing_options(parser: ArgumentParser) -> None:
    """Those of ``pysom predict`` with a saved map."""
    parser.add_argument(
        "--clusters", type=whole_number(1), metavar="K", help="of a map, as given to pysom map"
    )


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _shape(text: str) -> tuple[int, int] | str:
    if text == "auto":
        return text
    if match := re.fullmatch(r"0*([1-9]\d*)\s*[xX,]\s*0*([1-9]\d*)", text):
        return int(match[1]), int(match[2])
    raise ArgumentTypeError(f"expected ROWSxCOLUMNS, such as 20x20; got {text!r}")
