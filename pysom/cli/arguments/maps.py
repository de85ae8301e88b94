"""The options of every command that draws a map."""

import argparse
import re
from argparse import ArgumentParser

_RESULTS = (
    "write the table (.csv), picture (.png, .svg, .pdf), explorer (.html) or model (.pysom); "
    "may be repeated (default: the table, on standard output)"
)


def add_map_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", action="append", help=_RESULTS)
    group = parser.add_argument_group("map")
    group.add_argument("--shape", type=_shape, default="auto", help="ROWSxCOLUMNS (default: auto)")
    group.add_argument("--hexagonal", action="store_true", help="use a hexagonal grid")
    group.add_argument("--clusters", type=int, metavar="K", help="default: chosen from the data")


def _shape(text: str) -> tuple[int, int] | str:
    if text == "auto":
        return text
    if match := re.fullmatch(r"(\d+)\s*[xX,]\s*(\d+)", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"expected ROWSxCOLUMNS, such as 20x20; got {text!r}")
