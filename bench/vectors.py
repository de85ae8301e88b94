"""The SOM for vectors: its speed beside the peers, and how well it fills gaps."""

from contextlib import suppress

import faiss
import numpy as np
from minisom import MiniSom
from scipy.ndimage import shift
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.metrics import pairwise_distances_chunked
from xpysom import XPySom

import pysom
from bench import data
from bench.measure import duration, fastest, one_thread, ratio, row, table
from pysom.files.tables import read_table
from pysom.maps.grid import Grid

Somoclu = None
with suppress(ImportError):
    from somoclu import Somoclu

SIDE, EPOCHS = 20, 10


def _numbers(name):
    """A table without its last column, which is the class."""
    columns = read_table(data.folder() / "tables" / name).columns[:-1]
    return np.column_stack([column.numbers() for column in columns]).astype(np.float32)


def _shifted(digits):
    """Four times as many images: each also moved by a pixel in three directions."""
    images = digits.reshape(-1, 28, 28)
    moves = [(0, 0, 0), (0, 1, 0), (0, 0, 1), (0, -1, -1)]
    return np.vstack([shift(images, move, order=0) for move in moves]).reshape(-1, 784)


def _noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def _hidden(X, share):
    return np.where(np.random.default_rng(0).random(X.shape) < share, np.nan, X)


def _pysom(X, n_jobs=1, side=SIDE):
    som = pysom.SOM(shape=(side, side), n_epochs=EPOCHS, random_state=0, n_jobs=n_jobs)
    return som.fit(X).codebook_


def _faiss(X):
    # By default it would train on a sample of 256 items a centre.
    sizes = {"min_points_per_centroid": 1, "max_points_per_centroid": len(X)}
    faiss.Kmeans(X.shape[1], SIDE * SIDE, niter=EPOCHS, **sizes).train(X)


def _xpysom(X):
    som = XPySom(SIDE, SIDE, X.shape[1], random_seed=0, xp=np)
    som.train(X, EPOCHS)
    return som.get_weights()


def _somoclu(X):
    som = Somoclu(SIDE, SIDE)
    som.train(X, epochs=EPOCHS)
    return som.codebook


def _minisom(X):
    som = MiniSom(SIDE, SIDE, X.shape[1], sigma=SIDE / 5, random_seed=0)
    som.train(X, EPOCHS, use_epochs=True)
    return som.get_weights()


def _errors(X, codebook):
    """Quantization and topographic error, by one definition for every library."""

    def best_two(distances, _):
        return distances.min(axis=1), np.argpartition(distances, 1, axis=1)[:, :2].copy()

    prototypes = codebook.reshape(SIDE * SIDE, -1).astype(np.float64)
    parts = pairwise_distances_chunked(X.astype(np.float64), prototypes, reduce_func=best_two)
    least, units = map(np.concatenate, zip(*parts, strict=True))
    return f"{least.mean():.4g}", f"{1 - Grid((SIDE, SIDE)).touch(*units.T).mean():.3f}"


def peers(sets):
    header = "Library", "Time", "Times pysom's", "Quantization error", "Topographic error"
    table("float32 vectors, 20 x 20, 10 epochs, one thread", "Data", *header)
    faiss.omp_set_num_threads(1)
    for name, X in sets.items():
        runs = {
            "pysom": _pysom,
            "pysom, two threads": lambda X: _pysom(X, 2),
            "faiss k-means, 400 centres": _faiss,
            "xpysom": _xpysom,
        }
        if name == "yeast":
            runs |= {"MiniSom": _minisom} | ({"somoclu": _somoclu} if Somoclu else {})
        times = []
        for library, fit in runs.items():
            with one_thread():
                seconds, codebook = fastest(fit, X)
            times.append(seconds)
            errors = ("", "") if codebook is None else _errors(X, codebook)
            size = f"{name}, {X.shape[0]:,} x {X.shape[1]}"
            row(size, library, duration(seconds), ratio(seconds, times[0]), *errors)


def harder_jobs(sets):
    header = (
        "20 x 20",
        "100 x 100",
        "Times 20 x 20",
        "30% missing",
        "Noise",
        "Missing against noise",
    )
    table("A large map, and gaps; noise of the same size cannot be pruned by axes", "Data", *header)
    for name, X in sets.items():
        plain, large = fastest(_pysom, X)[0], fastest(_pysom, X, 1, 100)[0]
        gapped, noise = fastest(_pysom, _hidden(X, 0.3))[0], fastest(_pysom, _noise(*X.shape))[0]
        cells = duration(gapped), duration(noise), ratio(gapped, noise)
        row(name, duration(plain), duration(large), ratio(large, plain), *cells)


def imputation(sets):
    imputers = {
        "`SOM().impute`": lambda X: pysom.SOM(random_state=0).fit(X).impute(X),
        "`KNNImputer()`": KNNImputer().fit_transform,
        "Column mean": SimpleImputer().fit_transform,
    }
    table("Root mean squared error on a fifth of the cells, hidden at random", "Data", *imputers)
    for name, X in sets.items():
        gapped = _hidden(X, 0.2)
        is_hidden = np.isnan(gapped) & ~np.isnan(X)
        errors = [(impute(gapped) - X)[is_hidden] for impute in imputers.values()]
        row(name, *(f"{np.sqrt(np.mean(np.square(each))):.3g}" for each in errors))


def run():
    digits, cells, yeast = map(_numbers, ["mnist_5k.csv.gz", "gvhd.csv.gz", "yeast.csv"])
    real = {"mnist_5k": digits, "gvhd": cells}
    others = {"mnist_5k with shifted copies": _shifted(digits), "yeast": np.nan_to_num(yeast)}
    peers(real | others | {"Noise": _noise(20_000, 64)})
    harder_jobs(real)
    imputation({"yeast": yeast, "mnist_5k": digits})
