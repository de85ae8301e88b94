"""Fitting and predicting on partitions."""

from dataclasses import replace
from typing import Any, TypeVar

import dask.array
import numpy as np
from dask.delayed import Delayed
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import DataWarning, plural
from pysom.common.types import Array
from pysom.distributed import tasks
from pysom.distributed.classifier import fit_classifier
from pysom.distributed.maps import as_row_blocks, fit_som, fit_somsd
from pysom.distributed.partitions import Partition, Partitions, as_partitions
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
        Classes, as one array or one for each partition. By default, those that were read.
    """
    if isinstance(estimator, SOM):
        return fit_som(estimator, partitions)
    if not isinstance(estimator, SOMSD | ActivationMask | TreeClassifier | TreeSOM):
        raise TypeError(
            f"A {type(estimator).__name__} cannot be fitted on a cluster; SOMSD, ActivationMask, "
            "TreeClassifier, TreeSOM and SOM can."
        )
    parts = load(as_partitions(partitions), y, isinstance(estimator, TreeClassifier))
    if isinstance(estimator, TreeClassifier):
        return fit_classifier(estimator, parts)
    if isinstance(estimator, TreeSOM):
        return fit_tree_som(estimator, parts)
    forests = tasks.persist([part.forest for part in parts])
    del parts
    if isinstance(estimator, SOMSD):
        return fit_somsd(estimator, forests)
    estimator.som_ = fit_somsd(fresh_som(estimator), forests)
    return estimator


def load(partitions: Partitions, y: Any = None, needs_classes: bool = True) -> list[Lazy]:
    """Read and keep the partitions that hold trees, with ``y`` as their classes."""
    partitions = partitions.persist()
    parts = partitions.parts
    sizes = tasks.compute([tasks.lazy(len, part.forest) for part in parts])
    partitions.conclude(partitions.leftovers(), sum(sizes))
    if y is None and needs_classes and partitions.reader is not None:
        parts = with_found_classes(parts, partitions.reader)
    if y is not None:
        is_split = isinstance(y, list | tuple) and all(
            isinstance(own, Delayed) or np.ndim(own) for own in y
        )
        pieces = y if is_split else np.split(np.asarray(y), np.cumsum(sizes)[:-1])
        if len(pieces) != len(parts) or (not is_split and len(y) != sum(sizes)):
            raise ValueError(
                f"y must have a class for each of the {sum(sizes):,} trees, or an array for "
                f"each of the {len(parts)} partitions; its length is {len(y):,}."
            )
        shared = [own if isinstance(own, Delayed) else tasks.share(own) for own in pieces]
        parts = tasks.persist(
            [tasks.lazy(_with_classes, *pair) for pair in zip(parts, shared, strict=True)]
        )
    return [part for part, size in zip(parts, sizes, strict=True) if size]


def _with_classes(part: Partition, classes: Any) -> Partition:
    if np.shape(classes) != (len(part.forest),):
        raise ValueError(
            f"A partition of {plural(len(part.forest), 'tree')} got classes of shape "
            f"{np.shape(classes)}."
        )
    return replace(part, classes=np.asarray(classes), may_be_numbers=False)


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
        blocks = [
            tasks.lazy(_predict_part, shared, part) for part in as_partitions(partitions).parts
        ]
        sizes = [np.nan] * len(blocks)
    arrays: Any = dask.array
    pieces = [
        arrays.from_delayed(block, (size,), _answer_type(model))
        for block, size in zip(blocks, sizes, strict=True)
    ]
    return arrays.concatenate(pieces, allow_unknown_chunksizes=True)
