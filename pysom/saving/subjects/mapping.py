"""Maps of documents in model files."""

from pysom.saving.saved import Migrations

CLASSES = {
    "TreeSOM": "pysom.trees.mapping.estimator:TreeSOM",
}
MIGRATIONS: Migrations = {}
