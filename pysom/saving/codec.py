"""Values to JSON and arrays, and back.

In the JSON, anything but a plain value or a list is an object with one key that names its kind.
"""

from typing import Any

import numpy as np
from scipy import sparse

from pysom.common.types import Array
from pysom.saving.registry import take_apart
from pysom.saving.saved import Saved


def encode(value: Any, arrays: list[Array]) -> Any:
    def inner(part: Any) -> Any:
        return encode(part, arrays)

    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [inner(part) for part in value]
        case tuple():
            return {"tuple": inner(list(value))}
        case dict():
            return {"dict": [[inner(key), inner(part)] for key, part in value.items()]}
        case np.ndarray() if value.dtype == object:
            return {"objects": inner(value.tolist())}
        case np.ndarray():
            # A large table, such as one of word vectors, may be held in several places.
            known = (number for number, array in enumerate(arrays) if array is value)
            if (number := next(known, len(arrays))) == len(arrays):
                arrays.append(value)
            return {"array": number}
        case np.random.RandomState():
            return {"random_state": inner(value.get_state())}
        case np.random.Generator() if isinstance(value.bit_generator, np.random.PCG64):
            return {"generator": inner(value.bit_generator.state)}
        case np.dtype() | type() if value in (float, np.float32, np.float64):
            return np.dtype(value).name
    if sparse.issparse(value):
        matrix = sparse.csr_matrix(value)
        return {"sparse": inner([matrix.data, matrix.indices, matrix.indptr, matrix.shape])}
    if saved := take_apart(value):
        return {"object": [saved.tag, inner(saved.options), inner(saved.fitted)]}
    if hasattr(value, "__array__"):
        return inner(np.asarray(value))
    raise TypeError(
        f"A {type(value).__name__} cannot be saved, since a model file holds no code. Save a "
        "pysom estimator whose options are plain values, or use pickle."
    )


def decode(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, list):
        return [decode(part, arrays) for part in value]
    if not isinstance(value, dict):
        return value
    ((kind, encoded),) = value.items()
    match kind, decode(encoded, arrays):
        case "tuple", parts:
            return tuple(parts)
        case "dict", pairs:
            return dict(pairs)
        case "objects", parts:
            return np.array(parts, dtype=object)
        case "array", number:
            return arrays[number]
        case "forest", [parts, names, reading]:  # format 1
            return Saved("Forest", {"arrays": parts, "names": names, "reading": reading})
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
        case "object", [tag, options, fitted]:
            return Saved(tag, options, fitted)
    raise ValueError(f"unexpected {kind!r}")
