"""Model files: a zip of JSON and NumPy arrays, which runs no code when loaded.

The members are ``model.json``, ``arrays/<number>.npy`` and ``sha256``, a digest of the others.
In the JSON, anything but a plain value or a list is an object with one key that names its kind.
"""

import dataclasses
import hashlib
import importlib
import io
import json
import os
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

import pysom
from pysom import _core
from pysom.common.errors import DataError
from pysom.common.files import atomic_write
from pysom.common.types import Array, PathLike
from pysom.trees.forest import Forest

FORMAT, VERSION = "pysom-model", 1
# The only classes that a file can name.
_MODULES = {
    "ActivationMask": "trees.mask",
    "Encoding": "trees.inputs",
    "GraphSOM": "graphs.graph_som",
    "KernelModel": "trees.kernel_model",
    "KernelSOM": "maps.kernel",
    "LinearModel": "trees.linear_model",
    "MedianSOM": "maps.median",
    "Recipe": "trees.features",
    "RelationalSOM": "maps.kernel",
    "SOM": "maps.vector",
    "SOMSD": "trees.somsd",
    "SOMSDClassifier": "trees.somsd_classifier",
    "TreeClassifier": "trees.classifier",
    "TreeKernel": "trees.kernels",
    "TreeSOM": "trees.tree_som",
}


def save(model: Any, path: PathLike) -> None:
    """Write a fitted pysom estimator. If that fails, a file already at ``path`` stays whole.

    Examples
    --------
    >>> import pysom, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pysom.save(pysom.SOM(shape=(2, 3)).fit([[0.0], [1.0]]), folder + "/map.pysom")
    ...     pysom.load(folder + "/map.pysom").codebook_.shape
    (6, 1)
    """
    if not isinstance(model, BaseEstimator):
        raise TypeError(f"Expected save(model, path), but the model is {type(model).__name__}.")
    arrays: list[Array] = []
    encoded = _encode(model, arrays)
    check_is_fitted(model)
    header = {"format": FORMAT, "version": VERSION, "pysom": pysom.__version__, "model": encoded}
    members = {"model.json": json.dumps(header).encode()}
    for number, array in enumerate(arrays):
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"arrays/{number}.npy"] = buffer.getvalue()
    members["sha256"] = _digest(members.values())
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)


def load(path: PathLike) -> Any:
    """Read what :func:`save` wrote. A damaged or edited file raises :class:`~pysom.DataError`."""
    with open(path, "rb") as stream:
        try:
            return _read(stream, path)
        except DataError:
            raise
        except Exception as error:  # a file can be wrong in any way at all
            cause = f"it is damaged, or not a pysom model ({type(error).__name__}: {error})"
            raise DataError(path, None, cause) from error


def is_model_file(path: PathLike) -> bool:
    if not os.path.isfile(path) or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {"model.json", "sha256"} <= set(archive.namelist())


def _read(stream: io.BufferedReader, path: PathLike) -> Any:
    with zipfile.ZipFile(stream) as archive:
        # Members are stored uncompressed, so they cannot outweigh the file.
        if sum(member.file_size for member in archive.infolist()) > os.path.getsize(path):
            raise DataError(path, None, "it was repacked after it was saved, or is not a model")
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["model.json"])
    if header["format"] != FORMAT or header["version"] != VERSION:
        raise DataError(
            path,
            None,
            f"it has format version {header['version']}, from pysom {header['pysom']}, but this "
            f"release reads version {VERSION}; upgrade pysom",
        )
    names = [f"arrays/{number}.npy" for number in range(len(members) - 2)]
    if members["sha256"] != _digest(members[name] for name in ["model.json", *names]):
        raise DataError(path, None, "it was changed after it was saved: its checksum is wrong")
    arrays = [np.load(io.BytesIO(members.pop(name)), allow_pickle=False) for name in names]
    model = _decode(header["model"], arrays)
    check_is_fitted(model)
    return model


def _digest(contents: Iterable[bytes]) -> bytes:
    parts = b"".join(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(parts).hexdigest().encode()


def _class_named(name: str) -> Any:
    return getattr(importlib.import_module(f"pysom.{_MODULES[name]}"), name)


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _encode(value: Any, arrays: list[Array]) -> Any:
    def encode(part: Any) -> Any:
        return _encode(part, arrays)

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(part) for part in value]
        case tuple():
            return {"tuple": encode(list(value))}
        case dict():
            return {"dict": [[encode(key), encode(part)] for key, part in value.items()]}
        case np.ndarray() if value.dtype == object:
            return {"objects": encode(value.tolist())}
        case np.ndarray():
            arrays.append(value)
            return {"array": len(arrays) - 1}
        case Forest():
            return {"forest": encode([value.core.arrays(), value.names, value.reading])}
        case np.random.RandomState():
            return {"random_state": encode(value.get_state())}
        case np.random.Generator() if isinstance(value.bit_generator, np.random.PCG64):
            return {"generator": encode(value.bit_generator.state)}
        case np.dtype() | type() if value in (float, np.float32, np.float64):
            return np.dtype(value).name
    if sparse.issparse(value):
        matrix = sparse.csr_matrix(value)
        return {"sparse": encode([matrix.data, matrix.indices, matrix.indptr, matrix.shape])}
    name = type(value).__name__
    if name not in _MODULES or type(value) is not _class_named(name):
        if hasattr(value, "__array__"):
            return encode(np.asarray(value))
        raise TypeError(
            f"A {name} cannot be saved, since a model file holds no code. Save a pysom estimator "
            "whose options are plain values, or use pickle."
        )
    if dataclasses.is_dataclass(value):
        return {"object": [name, encode(vars(value)), encode({})]}
    fitted = {key: part for key, part in vars(value).items() if _is_fitted_name(key)}
    return {"object": [name, encode(value.get_params(deep=False)), encode(fitted)]}


def _decode(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, list):
        return [_decode(part, arrays) for part in value]
    if not isinstance(value, dict):
        return value
    ((kind, encoded),) = value.items()
    match kind, _decode(encoded, arrays):
        case "tuple", parts:
            return tuple(parts)
        case "dict", pairs:
            return dict(pairs)
        case "objects", parts:
            return np.array(parts, dtype=object)
        case "array", number:
            return arrays[number]
        case "forest", [parts, names, reading]:
            return Forest(_core.Forest(parts), names, reading)
        case "random_state", state:
            legacy = np.random.RandomState()
            legacy.set_state(state)
            return legacy
        case "generator", state:
            generator = np.random.Generator(np.random.PCG64())
            generator.bit_generator.state = state
            return generator
        case "sparse", [data, indices, indptr, shape]:
            matrix = sparse.csr_matrix((data, indices, indptr), shape=shape)
            matrix.check_format(full_check=True)
            return matrix
        case "object", [name, options, fitted] if all(map(_is_fitted_name, fitted)):
            model = _class_named(name)(**options)
            vars(model).update(fitted)
            return model
    raise ValueError(f"unexpected {kind!r}")
