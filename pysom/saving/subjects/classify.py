"""SOM-SD, features and classifiers in model files."""

import numpy as np

from pysom.saving.saved import Migrations, Saved

# What the kernel "auto" was in format 1.
_FORMAT_1_SHARES = {"mask": 1 / 7, "shapes": 2 / 7, "siblings": 2 / 7, "labels": 2 / 7}


def format_1_space(som: Saved, epsilon: float = 2.0, eta: float = 1.0, exact: bool = True) -> Saved:
    """Square roots of counts, in whole trees of which nothing is text."""
    shares = _FORMAT_1_SHARES if exact else {"mask": 1.0}
    blocks = tuple(
        Saved("Block", {"name": name, "share": share, "damping": "root"})
        for name, share in shares.items()
    )
    return Saved("FeatureSpace", {"blocks": blocks, "som": som, "epsilon": epsilon, "eta": eta})


def _lift_linear_model(model: Saved) -> None:
    som, epsilon, recipe = (model.options.pop(name) for name in ("som", "epsilon", "recipe"))
    model.options["space"] = format_1_space(som, epsilon, **recipe.options)


def _lift_classifier(classifier: Saved) -> None:
    """Probabilities and familiarity would need the training data."""
    if "model_" in classifier.fitted:
        space = classifier.fitted["model_"].options.get("space")
        blocks = space.options["blocks"] if space else ()
        shares = {block.options["name"]: block.options["share"] for block in blocks}
        classifier.fitted.update(sharpness_=None, familiarity_=None, shares_=shares)


def _lift_classifier_2(classifier: Saved) -> None:
    if "model_" in classifier.fitted:
        classifier.fitted.update(item_hashes_=np.empty(0, np.uint64), n_unlabelled_=0)
        if classifier.fitted["sharpness_"] is None:  # of format 1, though perhaps saved again since
            classifier.tag = "EarlierTreeClassifier"


CLASSES = {
    "SOMSD": "pysom.trees.somsd.estimator:SOMSD",
    "Encoding": "pysom.trees.somsd.inputs:Encoding",
    "ActivationMask": "pysom.trees.somsd.mask:ActivationMask",
    "TextRule": "pysom.trees.features.text:TextRule",
    "Block": "pysom.trees.features.space:Block",
    "FeatureSpace": "pysom.trees.features.space:FeatureSpace",
    "Meaning": "pysom.trees.features.meaning:Meaning",
    "TreeFeatures": "pysom.trees.features.estimator:TreeFeatures",
    "Familiarity": "pysom.saving.earlier.familiarity:OldFamiliarity",
    "FamiliarityBar": "pysom.trees.classify.familiarity:Familiarity",
    "LinearModel": "pysom.trees.classify.linear_model:LinearModel",
    "TreeClassifier": "pysom.trees.classify.estimator:TreeClassifier",
    "EarlierTreeClassifier": "pysom.saving.earlier.classifier:TreeClassifier",
    "SOMSDClassifier": "pysom.trees.classify.nearest_root:SOMSDClassifier",
}
MIGRATIONS: Migrations = {
    1: {"LinearModel": _lift_linear_model, "TreeClassifier": _lift_classifier},
    2: {"TreeClassifier": _lift_classifier_2},
}
