"""The collections over which the maps' figures are means. Each comes with its classes."""

import csv
import os
from functools import cache

import numpy as np
import pandas as pd
from scipy import ndimage
from sklearn import datasets

import pysom
from bench import corpora, data
from pysom.trees.words.vectors import open_vectors

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = "banking77", "clinc150", "ag-news", "stackoverflow"
TOPICS = *TEXTS, "reuters-r8", "html-forms", "vega-lite", "poj104", "ud-gum"
KINDS = "xml-archive", "xml-kinds", "inex2005", "json-events"
TABLES = (
    *("iris", "wine", "digits", "mnist_5k", "gvhd"),
    *("letter", "vehicle", "zoo", "breast-cancer", "house-votes"),
)
IMAGES = "digits", "mnist_5k"  # pixels have one unit, and are not scaled
MOST_ITEMS, PROBLEMS = 4000, 30


def text_table(name, parts=("train",)):
    folder = data.folder() / "texts" / name
    return pd.concat([pd.read_csv(folder / f"{part}.csv.gz") for part in parts], ignore_index=True)


@cache
def topics(name):
    if name in TEXTS:
        table = text_table(name)
        X, y = pysom.Forest.from_texts(table.text), table.label.to_numpy(str)
    elif name == "poj104":
        X, y = pysom.read(data.folder() / name / "test.tar.xz")
        is_kept = np.isin(y, np.unique(y)[:PROBLEMS])
        X, y = X[is_kept], y[is_kept]
    else:
        X, y = corpora.load(name)[:2]
    drawn = np.random.default_rng(0).permutation(len(y))[:MOST_ITEMS]
    return X[drawn], y[drawn]


@cache
def kinds(name):
    folder = data.folder() / name
    if name == "inex2005":
        return data.inex()[:2]
    if name == "json-events":
        return pysom.read(folder / "events.jsonl.xz", class_attribute="_event", text=False)
    if name == "xml-kinds":
        return pysom.read_xml(folder)
    with (folder / "kinds.csv").open() as stream:
        roots = dict(csv.reader(stream))
    X, _ = pysom.read_xml(folder / "files.tar.xz", classes=False)
    return X, np.array([roots[os.path.basename(name)] for name in X.names])


@cache
def table(name):
    if loader := getattr(datasets, f"load_{name}", None):
        return loader(return_X_y=True)
    path = data.folder() / "tables" / f"{name}.csv.gz"
    rows = pd.read_csv(path, header=None if name == "mnist_5k" else 0)
    classes = next((key for key in ("class", "population") if key in rows), rows.columns[-1])
    y = rows.pop(classes).to_numpy(str)
    return pd.get_dummies(rows).to_numpy(np.float64), y


def outliers():
    for path in sorted((data.folder() / "outliers").iterdir()):
        rows = pd.read_csv(path)
        yield rows.drop(columns="outlier").to_numpy(np.float64), rows.outlier.to_numpy()


@cache
def all_texts():
    """The 44,583 texts of all four corpora, and their classes."""
    tables = [text_table(name, ("train", "test")) for name in TEXTS]
    classes = [name + table.label.astype(str) for name, table in zip(TEXTS, tables, strict=True)]
    return pd.concat(tables).text.tolist(), pd.concat(classes).to_numpy(str)


@cache
def embeddings():
    return open_vectors(MODEL).embed_texts(all_texts()[0], os.cpu_count(), 0)


@cache
def images():
    """50,000: each of mnist_5k's, turned and moved at random in ten ways."""
    rng, turned = np.random.default_rng(0), []
    digits = table("mnist_5k")[0].astype(np.float32).reshape(-1, 28, 28)
    for digit in digits.repeat(10, axis=0):
        angle, middle = rng.normal(0, 0.2), np.full(2, 13.5)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        offset = middle - turn @ middle + rng.normal(0, 1, 2)
        turned.append(ndimage.affine_transform(digit, turn, offset, order=1).ravel())
    return rng.permutation(np.array(turned))
