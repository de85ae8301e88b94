"""Fitting and predicting on partitions."""

from typing import Any, TypeVar

import dask.array
import numpy as np
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import DataWarning
from pysom.common.options import check_options
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.classifier import fit_classifier
from pysom.distributed.maps import as_row_blocks, fit_som, fit_somsd
from pysom.distributed.partitions import Partition, Partitions, as_partitions, load
from pysom.distributed.reading import with_found_classes
from pysom.distributed.tasks import Lazy
from pysom.distributed.tree_som import fit_tree_som
from pysom.maps.vector import SOM
from pysom.trees.classify.estimator import TreeClassifier
from pysom.trees.mapping.estimator import TreeSOM
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.somsd.mask import ActivationMask, fresh_som

Estimator = TypeVar("Estimator", SOM, SOMSD, ActivationMask, TreeClassifier, TreeSOM)


def fit(estimator: Estimator, partitions: Any, y: Any = None) -> Estimator:
    """Fit a TreeClassifier, TreeSOM, SOMSD, ActivationMask or SOM in place, and return it.

    The result is an ordinary estimator, with no tie to the cluster.

    Parameters
    ----------
    partitions : Partitions, list of Forests or, for SOM, a Dask array
    y : optional
        A classifier's classes, as one array or one for each partition. By default, those that
        were read.
    """
    match estimator:
        case SOM():
            fit_som(estimator, partitions)
        case SOMSD():
            fit_somsd(estimator, as_partitions(partitions))
        case ActivationMask():
            check_options(estimator._option_rules, vars(estimator))
            estimator.som_ = fit_somsd(fresh_som(estimator), as_partitions(partitions))
        case TreeSOM():
            fit_tree_som(estimator, load(as_partitions(partitions)))
        case TreeClassifier():
            fit_classifier(estimator, _load_with_classes(as_partitions(partitions), y))
        case _:
            raise TypeError(
                f"A {type(estimator).__name__} cannot be fitted on a cluster; SOMSD, "
                "ActivationMask, TreeClassifier, TreeSOM and SOM can."
            )
    return estimator


def _load_with_classes(partitions: Partitions, y: Any) -> list[Lazy]:
    parts, reader = load(partitions, y), partitions.reader
    return with_found_classes(parts, reader) if y is None and reader else parts


def _predict_rows(model: Any, rows: Array) -> Array:
    return model.predict(rows) if len(rows) else np.empty(0, _answer_type(model))


def _answer_type(model: Any) -> Any:
    if hasattr(model, "classes_"):
        return model.classes_.dtype
    return np.float64 if is_regressor(model) else np.intp


def _predict_part(model: Any, part: Partition) -> Array:
    from distributed import warn

    for note in part.omissions.messages():
        warn(note, DataWarning)
    predictions: Array = model.predict(part.forest)
    return predictions


def predict(model: Any, partitions: Any) -> Any:
    """A lazy Dask array of ``model.predict`` on every item, in input order.

    Call its ``compute()``, or write it out block by block. The model may be a Pipeline.
    """
    if not hasattr(model, "predict"):
        raise TypeError(f"A {type(model).__name__} has no predict.")
    check_is_fitted(model)
    shared = tasks.share_model(model)
    if isinstance(model, SOM) or isinstance(partitions, dask.array.Array):
        array = as_row_blocks(partitions)
        blocks = [tasks.lazy(_predict_rows, shared, rows) for rows in array.to_delayed().ravel()]
        sizes = array.chunks[0]
    else:
        parts = as_partitions(partitions).parts
        blocks = [tasks.lazy(_predict_part, shared, part) for part in parts]
        sizes = [np.nan] * len(blocks)
    arrays: Any = dask.array
    pieces = [
        arrays.from_delayed(block, (size,), _answer_type(model))
        for block, size in zip(blocks, sizes, strict=True)
    ]
    return arrays.concatenate(pieces, allow_unknown_chunksizes=True)
