"""Maps of graphs in model files."""

from pysom.saving.saved import Migrations, Saved

CLASSES = {
    "GraphSOM": "pysom.graphs.graph_som:GraphSOM",
    "GraphCells": "pysom.graphs.cells:Cells",
    "EarlierGraphSOM": "pysom.saving.earlier.graph_som:GraphSOM",
}


def _graph_som_from_1(saved: Saved) -> None:
    # The graph itself was not kept, and its communities were chosen for plain modularity.
    saved.fitted |= {"cells_": None, "adjacency_": None, "attributes_": {}, "resolution_": 1.0}


def _graph_som_from_2(saved: Saved) -> None:
    """One of format 1 may have been saved again in format 2."""
    if saved.fitted["cells_"] is None:
        saved.tag = "EarlierGraphSOM"


MIGRATIONS: Migrations = {1: {"GraphSOM": _graph_som_from_1}, 2: {"GraphSOM": _graph_som_from_2}}
