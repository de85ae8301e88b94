"""What the map and graph commands share: their options, and the files they write."""

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from pysom.cli.messages import say
from pysom.common.options import NONE, whole
from pysom.files.writing import atomic_write, write_table
from pysom.maps.base import BaseMap
from pysom.saving import save

_PICTURES = (".png", ".svg", ".pdf")
_KINDS = (".csv", ".html", *_PICTURES, ".pysom")


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def map_options(arguments: Namespace) -> dict[str, Any]:
    """The estimator's options. Checks the others too, before any work."""
    (NONE | whole(1)).check("--clusters", arguments.clusters)
    for path in arguments.output or []:
        if _suffix(path) not in _KINDS:
            raise ValueError(f"{path}: the name must end in {', '.join(_KINDS)}.")
    return {
        "shape": arguments.shape,
        "topology": "hexagonal" if arguments.hexagonal else "rectangular",
        "random_state": arguments.seed,
        "n_jobs": arguments.jobs,
        "verbose": arguments.verbose,
    }


def describe_map(som: BaseMap) -> str:
    return (
        f"Map: {som.shape_[0]} x {som.shape_[1]} units, quantization error "
        f"{som.quantization_error_:.3f}, topographic error {som.topographic_error_:.3f}"
    )


def write_outputs(
    som: BaseMap, table: dict[str, Sequence[object]], title: str, arguments: Namespace, **items: Any
) -> None:
    """``items`` are the fields of the explorer's Items."""
    for path in arguments.output or [None]:
        if path is None or _suffix(path) == ".csv":
            write_table(path, list(table), zip(*table.values(), strict=True))
        elif _suffix(path) == ".pysom":
            save(som.set_params(n_jobs=None, verbose=0), path)
        elif _suffix(path) == ".html":
            from pysom.plot.page import Items, make_page

            make_page(som, Items(units=som.labels_, **items), arguments.clusters, title).save(path)
        else:
            from pysom.plot import overview

            figure = overview(som, items["classes"], n_clusters=arguments.clusters)
            with atomic_write(path) as stream:
                figure.savefig(stream, format=_suffix(path)[1:], dpi=130, bbox_inches="tight")
        if path:
            say(arguments, f"Wrote {path}")
