"""What the map and graph commands share: their options, and the files they write."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from pysom.cli.arguments import suffixes
from pysom.cli.messages import say
from pysom.cli.tables import Columns, write_parts
from pysom.common.types import Array
from pysom.files.writing import atomic_write
from pysom.maps.base import BaseMap
from pysom.saving import save


def map_options(arguments: Namespace) -> dict[str, Any]:
    """Those that every map's estimator takes."""
    outputs = [*map(suffixes.suffix_of, arguments.output or [])]
    if arguments.shape != "auto" and suffixes.EXPLORER in outputs:
        from pysom.plot.page import check_shape

        check_shape(arguments.shape)
    return {
        "shape": arguments.shape,
        "n_clusters": arguments.clusters,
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


@dataclass(frozen=True)
class Results:
    """All that the outputs are made from."""

    model: BaseMap
    tables: Callable[[], Iterable[Columns]]  # the parts of the table of every item
    shown: BaseMap  # the map of the pictures: the model, unless that has more items than X
    X: Any  # what ``shown`` was fitted to
    classes: Array | None  # of X
    title: str
    class_name: str | None  # the column that the classes came from
    names: list[str] | None = None  # of X
    scores: Array | None = None


def write_results(results: Results, arguments: Namespace) -> None:
    if not arguments.output:
        write_parts(None, results.tables())
    for path in arguments.output or []:
        WRITERS[suffixes.suffix_of(path)](results, path)
        say(arguments, f"Wrote {path}")


def _write_table(results: Results, path: str) -> None:
    write_parts(path, results.tables())


def _write_model(results: Results, path: str) -> None:
    save(copy(results.model).set_params(n_jobs=None, verbose=0), path)


def _write_explorer(results: Results, path: str) -> None:
    from pysom.plot.page import training_page

    page = training_page(
        results.shown,
        results.X,
        results.classes,
        title=results.title,
        class_name=results.class_name,
        names=results.names,
        scores=results.scores,
    )
    page.save(path)


def _write_picture(results: Results, path: str) -> None:
    from pysom.plot import overview

    figure = overview(
        results.shown, results.classes, title=results.title, class_name=results.class_name
    )
    with atomic_write(path) as stream:
        figure.savefig(stream, format=suffixes.suffix_of(path)[1:], dpi=130, bbox_inches="tight")


def _write_graph(results: Results, path: str) -> None:
    from pysom.graphs.writing import write_graph
    from pysom.plot.groups import cluster_groups

    som = results.model
    groups = cluster_groups(som, None, named=0)
    write_graph(
        path,
        results.X,
        communities=groups.numbers,
        positions=som.positions_ * [1, -1],  # pictures have the first row at the top
        colors=np.array(groups.colours)[groups.of_items],
        attributes={"unit": som.labels_},
    )


WRITERS: dict[str, Callable[[Results, str], None]] = {
    **dict.fromkeys(suffixes.TABLE, _write_table),
    **dict.fromkeys(suffixes.PICTURE, _write_picture),
    **dict.fromkeys(suffixes.GRAPH_FILE, _write_graph),
    suffixes.EXPLORER: _write_explorer,
    suffixes.MODEL: _write_model,
}
