"""What the map and graph commands share: their options, and the files they write."""

from argparse import Namespace
from collections.abc import Sequence
from copy import copy
from typing import Any

from pysom.cli.arguments.maps import OUTPUT_SUFFIXES, TABLE_SUFFIXES, suffix_of
from pysom.cli.messages import UsageError, say
from pysom.cli.streaming import with_fields
from pysom.common.types import Array
from pysom.files.writing import atomic_write, write_table
from pysom.maps.base import BaseMap
from pysom.saving import save
from pysom.trees.forest.container import Forest


def map_options(arguments: Namespace) -> dict[str, Any]:
    """The estimator's options. Checks the others too, before any work."""
    for path in arguments.output or []:
        if suffix_of(path) not in OUTPUT_SUFFIXES:
            raise UsageError(f"{path}: the name must end in {', '.join(OUTPUT_SUFFIXES)}.")
    shape, count = arguments.shape, arguments.clusters
    if shape != "auto" and count and count > shape[0] * shape[1]:
        raise UsageError(f"--clusters {count} is more than the {shape[0]} x {shape[1]} units.")
    return {
        "shape": arguments.shape,
        "n_clusters": arguments.clusters,
        "topology": "hexagonal" if arguments.hexagonal else "rectangular",
        "random_state": arguments.seed,
        "n_jobs": arguments.jobs,
        "verbose": arguments.verbose,
    }


def changed(arguments: Namespace, **changes: object) -> Namespace:
    return Namespace(**vars(arguments) | changes)


def describe_map(som: BaseMap) -> str:
    return (
        f"Map: {som.shape_[0]} x {som.shape_[1]} units, quantization error "
        f"{som.quantization_error_:.3f}, topographic error {som.topographic_error_:.3f}"
    )


def write_results(
    som: BaseMap,
    X: Any,
    classes: Array | None,
    table: dict[str, Sequence[object]],
    title: str,
    arguments: Namespace,
    **page_options: Any,
) -> None:
    """X is what was fitted, and ``page_options`` are those of the explorer's ``training_page``."""
    if isinstance(X, Forest) and table:
        table = with_fields(table, X)
    for path in arguments.output or [None]:
        if path is None or suffix_of(path) in TABLE_SUFFIXES:
            write_table(path, list(table), zip(*table.values(), strict=True))
        elif suffix_of(path) == ".pysom":
            save(copy(som).set_params(n_jobs=None, verbose=0), path)
        elif suffix_of(path) == ".html":
            from pysom.plot.page import training_page

            options = {"n_clusters": arguments.clusters, "title": title, **page_options}
            training_page(som, X, classes, **options).save(path)
        else:
            from pysom.plot import overview

            figure = overview(som, classes, n_clusters=arguments.clusters)
            with atomic_write(path) as stream:
                figure.savefig(stream, format=suffix_of(path)[1:], dpi=130, bbox_inches="tight")
        if path:
            say(arguments, f"Wrote {path}")
