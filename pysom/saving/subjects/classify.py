"""SOM-SD, features and classifiers in model files."""

from pysom.saving.saved import Migrations

CLASSES = {
    "SOMSD": "pysom.trees.somsd.estimator:SOMSD",
    "Encoding": "pysom.trees.somsd.inputs:Encoding",
    "ActivationMask": "pysom.trees.somsd.mask:ActivationMask",
    "Recipe": "pysom.trees.features.blocks:Recipe",
    "LinearModel": "pysom.trees.classify.linear_model:LinearModel",
    "TreeClassifier": "pysom.trees.classify.estimator:TreeClassifier",
    "SOMSDClassifier": "pysom.trees.classify.nearest_root:SOMSDClassifier",
}
MIGRATIONS: Migrations = {}
