"""Maps of graphs in model files."""

from pysom.saving.saved import Migrations

CLASSES = {
    "GraphSOM": "pysom.graphs.graph_som:GraphSOM",
}
MIGRATIONS: Migrations = {}
