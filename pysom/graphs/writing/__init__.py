"""Writing a graph with all that Gephi needs to draw it."""

import gzip
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from pysom.common.types import Array, PathLike
from pysom.files.streams import plain_suffix
from pysom.files.writing import atomic_write
from pysom.graphs.graph import Graph, as_graph
from pysom.graphs.writing.formats import Drawing, gexf, graphml, merge_attributes
from pysom.graphs.writing.texts import as_bytes, as_texts, escape_all

SUFFIXES = (".gexf", ".graphml")
# Gephi's vertices are 10 wide, so a drawing needs this much room for each of them along a side.
_ROOM = 40.0
# GraphML's ids are name tokens of XML.
_ANY_ID, _NAME_TOKEN = re.compile(".+", re.DOTALL), re.compile("[-.:\\w]+", re.ASCII)


def write_graph(
    path: PathLike,
    graph: Any,
    *,
    communities: Any = None,
    positions: Any = None,
    colors: Any = None,
    attributes: Mapping[str, Any] | None = None,
) -> None:
    """Write an undirected graph with its names, weights and the attributes of its vertices.

    ``path`` ends in ``.gexf`` or ``.graphml``, and perhaps ``.gz``. An attribute of the graph's
    own whose name is needed for what is given here is kept, with ``original_`` before its name.

    Parameters
    ----------
    communities : array of shape (n_vertices,), optional
        Written as the attribute ``community``.
    positions : array of shape (n_vertices, 2), optional
        In any unit. They are centred, and scaled to suit Gephi.
    colors : sequence of n_vertices matplotlib colours, optional
    attributes : dict of arrays, optional
        Further values for each vertex.

    Examples
    --------
    >>> import networkx, pathlib, pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "path.gexf")
    ...     pysom.write_graph(path, networkx.path_graph("abc"), communities=[0, 0, 1])
    ...     pysom.read_graph(path).attributes["community"].tolist()
    [0, 0, 1]
    """
    name = os.fspath(path)
    suffix = plain_suffix(name)
    if suffix not in SUFFIXES or not name.lower().endswith((suffix, suffix + ".gz")):
        raise ValueError(f"path must end in .gexf or .graphml, and perhaps .gz; got {name!r}.")
    graph = as_graph(graph)
    added = ({} if communities is None else {"community": communities}) | dict(attributes or {})
    for key, values in {**added, "positions": positions, "colors": colors}.items():
        if values is not None and len(values) != len(graph):
            raise ValueError(f"{key} has {len(values)} entries for {len(graph)} vertices.")
    labels = escape_all(graph.names)
    ids, own = _choose_ids(graph, labels, _ANY_ID if suffix == ".gexf" else _NAME_TOKEN)
    drawing = Drawing(
        graph,
        as_texts(ids),
        as_texts(labels),
        merge_attributes(own, added),
        None if positions is None else _scale(positions),
        None if colors is None else _to_rgb(colors),
    )
    with atomic_write(path) as stream:
        for piece in (gexf if suffix == ".gexf" else graphml)(drawing):
            text = as_bytes(piece)
            stream.write(gzip.compress(text, 6, mtime=0) if name.lower().endswith(".gz") else text)


def _choose_ids(
    graph: Graph, labels: list[str], legal: re.Pattern[str]
) -> tuple[list[str], dict[str, Any]]:
    """Distinct ids, and the attributes that say more than the ids and labels do."""

    def are_ids(texts: list[str]) -> bool:
        return len(set(texts)) == len(texts) and all(map(legal.fullmatch, texts))

    own: dict[str, Any] = graph.attributes | graph.ignored
    if "label" in own and [*map(str, own["label"])] == graph.names:
        del own["label"]
    if "id" in own:
        ids = escape_all(["" if value is None else str(value) for value in own["id"]])
        if are_ids(ids):
            del own["id"]
            return ids, own
    return labels if are_ids(labels) else [f"n{number}" for number in range(len(labels))], own


def _scale(positions: Any) -> Array:
    places = np.array(positions, dtype=np.float64)
    if places.shape[1:] != (2,) or not np.isfinite(places).all():
        raise ValueError("positions must hold two finite numbers for each vertex.")
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    side = 2 * np.abs(places).max() or 1.0
    return np.asarray(np.round(places * (_ROOM * np.sqrt(len(places)) / side), 3))


def _to_rgb(colors: Any) -> Array:
    from matplotlib.colors import to_rgba_array

    places: Any = slice(None)
    if isinstance(colors, np.ndarray) and colors.dtype.kind == "U":  # a few names, many times over
        colors, places = np.unique(colors, return_inverse=True)
    return np.asarray(np.round(255 * to_rgba_array(colors)[places, :3]), dtype=int)
