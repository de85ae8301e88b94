"""Model files: a zip of JSON and NumPy arrays, which runs no code when loaded.

The members are ``model.json``, ``arrays/<number>.npy`` and ``sha256``, a digest of the others.
"""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

import pysom
from pysom.common.errors import DataError
from pysom.common.types import Array, PathLike
from pysom.files.writing import atomic_write
from pysom.saving.codec import decode, encode
from pysom.saving.registry import VERSION, build, migrate

__all__ = ["VERSION", "is_model_file", "load", "save"]

FORMAT = "pysom-model"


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
    encoded = encode(model, arrays)
    check_is_fitted(model)
    header = {"format": FORMAT, "version": VERSION, "pysom": pysom.__version__, "model": encoded}
    members = {"model.json": json.dumps(header).encode()}
    for number, array in enumerate(arrays):
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"arrays/{number}.npy"] = buffer.getvalue()
    members["sha256"] = _digest(members.values())
    # In memory first, since zipfile rewinds, and a pipe or a file opened to append cannot.
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in list(members):
            archive.writestr(zipfile.ZipInfo(name), members.pop(name))
    with atomic_write(path) as stream:
        stream.write(packed.getbuffer())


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
    if header["format"] != FORMAT or header["version"] not in range(1, VERSION + 1):
        raise DataError(
            path,
            None,
            f"it has format version {header['version']}, from pysom {header['pysom']}, but this "
            f"release reads versions 1 to {VERSION}; upgrade pysom",
        )
    names = [f"arrays/{number}.npy" for number in range(len(members) - 2)]
    if members["sha256"] != _digest(members[name] for name in ["model.json", *names]):
        raise DataError(path, None, "it was changed after it was saved: its checksum is wrong")
    arrays = [np.load(io.BytesIO(members.pop(name)), allow_pickle=False) for name in names]
    model = build(migrate(decode(header["model"], arrays), header["version"]))
    check_is_fitted(model)
    return model


def _digest(contents: Iterable[bytes]) -> bytes:
    parts = b"".join(hashlib.sha256(content).digest() for content in contents)
    return hashlib.sha256(parts).hexdigest().encode()
