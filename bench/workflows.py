"""Each format, and each call on a fitted model, on a small input and on one ten times as large.

A cell is the time on the large input and, in brackets, its ratio to the time on the small one.
"""

import io
import json
import shutil
import tempfile
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
from scipy import sparse

import pysom
from bench.measure import command, print_growth, timed

N_CLASSES, N_WORDS = 8, 20_000
LETTERS = str.maketrans("0123456789", "aeioukmrst")
WORDS = np.array([str(number).translate(LETTERS) for number in range(100, 100 + N_WORDS)])


def _html(words):
    rows = "".join(f"<tr><td class={a}>{b}<td><a href='/{c}'>{a} {c}</a>" for a, b, c in words)
    return f"<!doctype html><title>{words[0][0]}</title><table>{rows}</table>"


def _json(words):
    """The keys are data too, as in a map of names."""
    return json.dumps({"id": words[0][0], "parts": {a: {"is": b, "of": [c]} for a, b, c in words}})


def _conllu(words):
    lines = (
        f"{at}\t{a}\t{a}\t{b[-1].upper()}\t_\t_\t{at // 2}\t{c[-1]}mod\t_\t_\n"
        for at, (a, b, c) in enumerate(words, 1)
    )
    return "".join(lines) + "\n"


def _python(words):
    lines = (f"    {a}_x = {b}_y({c}_z, {len(a)})\n" for a, b, c in words)
    return "def run():\n" + "".join(lines)


# The extension, the form of an item, whether a class's items share a file, and the packing.
FORMATS = {
    "HTML files": ("html", _html, False, None),
    "JSON in a zip": ("json", _json, False, "zip"),
    "JSON Lines": ("jsonl", _json, True, None),
    "CoNLL-U": ("conllu", _conllu, True, None),
    "Code in a tar.gz": ("py", _python, False, "gztar"),
    "Plain texts": ("txt", lambda words: " ".join(map(" ".join, words)), False, None),
}


def write_documents(folder, count, suffix, form, share_files, packing):
    rng = np.random.default_rng(0)
    for number in range(count):
        kind, ranks = number % N_CLASSES, rng.zipf(1.2, (20, 3)) % N_WORDS
        ranks[::4] = (ranks[::4] + 1000 * kind) % N_WORDS
        path = folder / f"c{kind}" / f"{0 if share_files else number}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as stream:
            print(form(WORDS[ranks].tolist()), file=stream)
    return Path(shutil.make_archive(folder, packing, folder)) if packing else folder


def write_vectors(path):
    values = np.random.default_rng(0).normal(size=(N_WORDS, 50)).round(3)
    pd.DataFrame(values, WORDS).to_csv(path, sep=" ", header=False)
    return path


def time_documents(source, vectors):
    times, model_file, map_file = {}, f"{source}-model.pysom", f"{source}-map.pysom"
    times["`read`"], (X, y) = timed(pysom.read, source)
    times["`TreeClassifier.fit`"], model = timed(pysom.TreeClassifier(random_state=0).fit, X, y)
    with_vectors = pysom.TreeClassifier(vectors=vectors, random_state=0)
    times["The same with `vectors`"] = timed(with_vectors.fit, X, y)[0]
    with_few = pysom.TreeClassifier(random_state=0)
    few = np.where(np.arange(len(y)) % 10, None, y)
    times["The same with a tenth of the labels"] = timed(with_few.fit, X, few)[0]
    times["`answer`"] = timed(model.answer, X)[0]
    times["`explain`"] = timed(model.explain, X, top=3)[0]
    features = pysom.TreeFeatures(random_state=0)
    times["`TreeFeatures.fit_transform`"] = timed(features.fit_transform, X, y)[0]
    times["`get_feature_names_out`"] = timed(features.get_feature_names_out)[0]
    times["`TreeSOM.fit`"], som = timed(pysom.TreeSOM(random_state=0).fit, X)
    times["`describe`"] = timed(som.describe)[0]
    times["`kneighbors`"] = timed(som.kneighbors)[0]
    times["`place`"] = timed(som.place, X)[0]
    times["`TreeSOM.explain`"] = timed(som.explain, X)[0]
    times["`pysom train`"] = command("train", source, "-o", model_file)
    times["`pysom predict --explain`"] = command("predict", model_file, source, "--explain")
    outputs = "-o", map_file, "-o", f"{source}-map.html", "-o", f"{source}-map.png"
    times["`pysom map`, with page and picture"] = command("map", source, "--text", *outputs)
    times["`pysom predict`, with the map"] = command("predict", map_file, source)
    times["`pysom check`"] = command("check", map_file, source)
    times["`pysom similar`"] = command("similar", source)
    return times


def _blobs(n_rows, n_columns):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(12, n_columns))[rng.integers(12, size=n_rows)]
    values = (centres + rng.normal(size=centres.shape)).round(3)
    return pd.DataFrame(values).add_prefix("x")


def _with_gaps(frame):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 0.2)


def _with_text(frame):
    categories = {name: WORDS[(frame[name] * 3).astype(int) % 30] for name in frame.columns[::2]}
    return frame.assign(**categories, name=[f"item {at}" for at in range(len(frame))])


TABLES = {
    "Tall: 200,000 x 10": lambda n: _blobs(20_000 * n, 10),
    "Wide: 1,000 x 2,000": lambda n: _blobs(1000, 200 * n),
    "Gaps: 50,000 x 40": lambda n: _with_gaps(_blobs(5000 * n, 40)),
    "Categories: 50,000 x 20": lambda n: _with_text(_blobs(5000 * n, 20)),
}


def time_table(frame, path):
    frame.to_csv(path, index=False)
    times, saved = {}, path.with_suffix(".pysom")
    times["`pandas.read_csv` (peer)"] = timed(pd.read_csv, path)[0]
    times["`SOM.fit`"], som = timed(pysom.SOM(scale=True, random_state=0).fit, frame)
    times["`partial_fit`"] = timed(pysom.SOM(scale=True, random_state=0).partial_fit, frame)[0]
    times["`score_samples`"] = timed(som.score_samples, frame)[0]
    times["`clusters`"] = timed(som.clusters)[0]
    times["`describe`"] = timed(som.describe)[0]
    times["`SOM.explain`"] = timed(som.explain, frame)[0]
    times["`impute`"] = timed(som.impute, frame)[0]
    times["Explorer"] = timed(pysom.plot.explorer, som, frame)[0]
    times["Picture"] = timed(lambda: pysom.plot.overview(som).savefig(io.BytesIO()))[0]
    times["`pysom map`"] = command("map", path, "-o", saved, "-o", path.with_suffix(".out.csv"))
    times["`pysom predict --explain`"] = command("predict", saved, path, "--explain")
    times["`pysom check`"] = command("check", saved, path)
    return times


def time_sparse(n_rows):
    X = sparse.random(n_rows, 20_000, 0.002, "csr", random_state=np.random.default_rng(0))
    seconds, som = timed(pysom.SOM(shape=(15, 15), random_state=0).fit, X)
    later = {"`predict`": timed(som.predict, X)[0], "`clusters`": timed(som.clusters)[0]}
    return {"`SOM.fit`": seconds, **later}


GRAPHS = {
    "Clustered": lambda n: networkx.powerlaw_cluster_graph(n, 4, 0.5, seed=0),
    "Many components": lambda n: networkx.gnm_random_graph(n, n * 3 // 5, seed=0),
}


def time_graph(network, folder):
    folder.mkdir()
    edges, people, rng = folder / "edges.csv", folder / "people.csv", np.random.default_rng(0)
    table = networkx.to_pandas_edgelist(network)
    table.assign(weight=rng.random(len(table)).round(3)).to_csv(edges, index=False)
    teams, ages = WORDS[rng.integers(40, size=len(network))], rng.integers(90, size=len(network))
    pd.DataFrame({"id": list(network), "team": teams, "age": ages}).to_csv(people, index=False)
    times = {}
    times["`read_graph` with `vertices`"], graph = timed(pysom.read_graph, edges, vertices=people)
    times["`GraphSOM.fit`"], som = timed(pysom.GraphSOM(random_state=0).fit, graph)
    times["`clusters(10)`"] = timed(som.clusters, 10)[0]
    times["`describe`"] = timed(som.describe)[0]
    drawing = {"communities": som.clusters(), "positions": som.positions_}
    for suffix in ("gexf", "graphml"):
        path = folder / f"out.{suffix}"
        times[f"Writing {suffix}"] = timed(pysom.write_graph, path, graph, **drawing)[0]
        times[f"Reading {suffix}"] = timed(pysom.read_graph, path)[0]
    outputs = "-o", folder / "out.csv", "-o", folder / "out.gexf"
    times["`pysom graph`, to CSV and GEXF"] = command(
        "graph", edges, "--vertices", people, *outputs
    )
    return times


def documents(folder):
    vectors, results = write_vectors(folder / "vectors.txt"), {}
    for name, plan in FORMATS.items():
        sources = [write_documents(folder / f"{plan[0]}-{n}", n, *plan) for n in (1000, 10_000)]
        results[name] = [time_documents(source, vectors) for source in sources]
    print_growth("10,000 documents of 20 to 60 words (and against a tenth)", results)


def tables(folder):
    results = {
        name: [time_table(make(n), folder / "table.csv") for n in (1, 10)]
        for name, make in TABLES.items()
    }
    print_growth("Tables (and against a tenth)", results)
    rows = {"20,000 x 20,000, with 40 values a row": [time_sparse(n) for n in (2000, 20_000)]}
    print_growth("Sparse rows on a 15 x 15 map (and against a tenth of the rows)", rows)


def graphs(folder):
    results = {
        name: [time_graph(make(n), folder / f"{name}-{n}") for n in (20_000, 200_000)]
        for name, make in GRAPHS.items()
    }
    print_growth("Graphs of 200,000 vertices with attributes (and against a tenth)", results)


def run():
    with tempfile.TemporaryDirectory() as name:
        for section in (documents, tables, graphs):
            section(Path(name))
