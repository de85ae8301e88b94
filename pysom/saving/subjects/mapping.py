"""Maps of documents in model files."""

import numpy as np

from pysom.saving.saved import Migrations, Saved, retag
from pysom.saving.subjects.classify import format_1_space


def _lift_map(som: Saved) -> None:
    """Format 1 had no sketch, and kept nothing of the training documents."""
    fitted = som.fitted
    if "components_" not in fitted:
        return
    components = fitted.pop("components_")
    projection = {
        "keys": fitted.pop("feature_keys_"),
        "components": components,
        "sketched_components": np.empty((components.shape[1], 0), np.float32),
        "sketch_weight": 1.0,
    }
    fitted["projection_"] = Saved("Projection", projection)
    fitted["space_"] = format_1_space(fitted.pop("som_"), epsilon=2.0)
    fitted.update(documents_=None, kinds_=None, traits_=None)


CLASSES = {
    "TreeSOM": "pysom.trees.mapping.estimator:TreeSOM",
    "Projection": "pysom.trees.mapping.projection:Projection",
    "Embedding": "pysom.trees.mapping.embedding:Embedding",
    "DocumentFacts": "pysom.trees.mapping.facts:DocumentFacts",
    "Schema": "pysom.trees.mapping.schema:Schema",
    "Links": "pysom.trees.mapping.schema:Links",
    "Usage": "pysom.trees.mapping.schema:Usage",
    "Outlines": "pysom.trees.mapping.outlines:Outlines",
    "PathTree": "pysom.trees.mapping.paths:PathTree",
    "EarlierTreeSOM": "pysom.saving.earlier.tree_som:TreeSOM",
    "Documents": "pysom.saving.earlier.documents:Documents",
    "Kinds": "pysom.saving.earlier.documents:Kinds",
    "Traits": "pysom.saving.earlier.document_traits:Traits",
}
MIGRATIONS: Migrations = {1: {"TreeSOM": _lift_map}, 2: {"TreeSOM": retag("EarlierTreeSOM")}}
