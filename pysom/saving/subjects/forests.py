"""Forests, and how they were read, in model files."""

from typing import Any

from pysom.saving.saved import Migrations, Saved


def _typed_reading(old: dict[str, Any]) -> Saved:
    """Format 1 read XML and bracketed trees, and noted "text" for XML alone."""
    chosen = {} if old.get("tree") is None else {"tree_names": (str(old["tree"]),)}
    return Saved("Reading", {"format": "xml" if "text" in old else "trees", **old, **chosen})


def _lift_forest(forest: Saved) -> None:
    forest.options["reading"] = _typed_reading(forest.options["reading"])


def _lift_reading(model: Saved) -> None:
    if "reading_" in model.fitted:
        model.fitted["reading_"] = _typed_reading(model.fitted["reading_"])


CLASSES = {
    "Forest": "pysom.trees.forest.container:Forest",
    "FeatureVectors": "pysom.trees.forest.feature_vectors:FeatureVectors",
    "Reading": "pysom.trees.forest.reading:Reading",
}
MIGRATIONS: Migrations = {
    1: {
        "Forest": _lift_forest,
        **dict.fromkeys(["SOMSD", "SOMSDClassifier", "TreeClassifier", "TreeSOM"], _lift_reading),
    }
}
