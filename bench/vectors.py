"""The SOM for vectors: its speed and its errors beside the peers."""

from contextlib import suppress
from unittest.mock import patch

import faiss
import numpy as np
from minisom import MiniSom
from scipy.ndimage import shift
from sklearn.metrics import pairwise_distances_chunked
from xpysom import XPySom

import pysom
from bench import data
from bench.measure import duration, fastest, one_thread, ratio, row, table
from bench.panels import embeddings
from pysom.files.tables import read_table
from pysom.maps.grid import Grid

Somoclu = None
with suppress(ImportError):
    from somoclu import Somoclu

SIDE, EPOCHS = 20, 10


def numbers(name):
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


def _clumps(size, width, count):
    centres = 3 * np.random.default_rng(1).standard_normal((count, width), np.float32)
    return centres[np.arange(size) % count] + _noise(size, width)


def hidden(X, share):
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
    return f"{least.mean():.4g}, {1 - Grid((SIDE, SIDE)).touch(*units.T).mean():.3f}"


def peers(sets):
    header = "pysom", "Two threads", "faiss", "xpysom"
    table("float32 vectors, 20 x 20, 10 epochs; pysom's lead in brackets", "Data", *header)
    faiss.omp_set_num_threads(1)
    for name, X in sets.items():
        with one_thread():
            ours, *others = (fastest(fit, X)[0] for fit in (_pysom, _faiss, _xpysom))
        cells = [f"{duration(peer)} ({ratio(peer, ours)})" for peer in others]
        two = fastest(_pysom, X, 2)[0]
        row(f"{name}, {len(X):,} x {X.shape[1]}", duration(ours), duration(two), *cells)


def _mean_errors(X):
    soms = [pysom.SOM(shape=(SIDE, SIDE), n_epochs=EPOCHS, random_state=s).fit(X) for s in range(8)]
    errors = np.mean([(som.quantization_error_, som.topographic_error_) for som in soms], axis=0)
    return "{:.4g}, {:.3f}".format(*errors)


def errors(sets):
    header = "pysom", "Without drafts", "xpysom"
    table("Quantization and topographic error; pysom's are means of 8 seeds", "Data", *header)
    for name, X in sets.items():
        with patch("pysom.maps.vector_training.draft_sizes", return_value=[]):
            plain = _mean_errors(X)
        row(name, _mean_errors(X), plain, _errors(X, _xpysom(X)))


def other_soms(X):
    table("Slower SOMs, on yeast", "Library", "Time", "Times pysom's", "Errors")
    runs = {"pysom": _pysom, "MiniSom": _minisom} | ({"somoclu": _somoclu} if Somoclu else {})
    with one_thread():
        results = {library: fastest(fit, X) for library, fit in runs.items()}
    for library, (seconds, codebook) in results.items():
        row(library, duration(seconds), ratio(seconds, results["pysom"][0]), _errors(X, codebook))


def harder_jobs(sets):
    header = "20 x 20", "100 x 100", "Times 20 x 20", "30% missing"
    table("A large map, and gaps", "Data", *header)
    for name, X in sets.items():
        plain, large = fastest(_pysom, X)[0], fastest(_pysom, X, 1, 100)[0]
        gapped = fastest(_pysom, hidden(X, 0.3))[0]
        row(name, duration(plain), duration(large), ratio(large, plain), duration(gapped))


def run():
    digits, cells, yeast = map(numbers, ["mnist_5k.csv.gz", "gvhd.csv.gz", "yeast.csv"])
    real = {"mnist_5k": digits, "mnist_5k with shifted copies": _shifted(digits), "gvhd": cells}
    others = {"MiniLM vectors of `texts/`": embeddings(), "yeast": np.nan_to_num(yeast)}
    sets = real | others | {"40 clumps": _clumps(30_000, 48, 40), "Noise": _noise(20_000, 64)}
    peers(sets)
    errors(sets)
    other_soms(others["yeast"])
    harder_jobs(real)
