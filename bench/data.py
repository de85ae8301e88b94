"""The public data sets, from the folder that PYSOM_DATA names."""

import os
from pathlib import Path

import pysom


def folder():
    if not os.path.isdir(os.environ.get("PYSOM_DATA", "")):
        raise SystemExit("Set PYSOM_DATA to the folder of data sets; see docs/benchmarks.md.")
    return Path(os.environ["PYSOM_DATA"])


def inex():
    return *pysom.datasets.load_inex2005("train"), *pysom.datasets.load_inex2005("test")


def trec(tree="grct"):
    train, test = (
        pysom.read_trees(folder() / "trec-qc" / f"{name}.coarse.klp.gz", tree=tree)
        for name in ("train_5500", "TREC_10")
    )
    return *train, *test


def graph(name):
    return pysom.read_graph(folder() / "graphs" / name)
