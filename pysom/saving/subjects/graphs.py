"""Maps of graphs in model files."""

from pysom.saving.saved import Migrations, Saved

CLASSES = {
    "GraphSOM": "pysom.graphs.graph_som:GraphSOM",
    "GraphCells": "pysom.graphs.cells:Cells",
}


def _graph_som_from_1(saved: Saved) -> None:
    # The graph itself was not kept, and its communities were chosen for plain modularity.
    saved.fitted |= {"cells_": None, "adjacency_": None, "attributes_": {}, "resolution_": 1.0}


MIGRATIONS: Migrations = {1: {"GraphSOM": _graph_som_from_1}}
