"""The options of every command that draws a map."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from typing import Any

from pysom.cli.arguments.values import whole_number

_RESULTS = (
    "write the table (.csv, .tsv, .jsonl), picture (.png, .svg, .pdf), explorer (.html) or "
    "model (.pysom); may be repeated (default: the table, on standard output)"
)


def add_map_options(parser: ArgumentParser, suffixes: tuple[str, ...]) -> None:
    parser.set_defaults(suffixes=suffixes)
    parser.add_argument("-o", "--output", metavar="FILE", action="append", help=_RESULTS)
    group = parser.add_argument_group("map")
    group.add_argument("--shape", type=_shape, default="auto", help="ROWSxCOLUMNS (default: auto)")
    group.add_argument("--hexagonal", action="store_true", help="use a hexagonal grid")
    add_clusters_option(group, "default: chosen from the data")


def add_clusters_option(group: Any, help: str) -> None:
    group.add_argument("--clusters", type=whole_number(1), metavar="K", help=help)


def add_mapping_options(parser: ArgumentParser) -> None:
    """Those of ``pysom map`` alone."""
    parser.add_argument("--toroidal", action="store_true", help="join the map's opposite edges")
    parser.add_argument(
        "--scale",
        action=BooleanOptionalAction,
        help="put a table's columns on one scale (default: yes)",
    )


def _shape(text: str) -> tuple[int, int] | str:
    if text == "auto":
        return text
    if match := re.fullmatch(r"0*([1-9]\d*)\s*[xX,]\s*0*([1-9]\d*)", text):
        return int(match[1]), int(match[2])
    raise ArgumentTypeError(f"expected ROWSxCOLUMNS, such as 20x20; got {text!r}")
