"""Run by installs.sh, with the extra that is installed, if any.

That extra's job must work. The job of each other one must say how to get it.
"""

import sys
from pathlib import Path

import pysom


def code():
    Path("sample.py").write_text("def one():\n    return 1\n")
    assert "function_definition" in pysom.read("sample.py")[0].to_strings()[0]


def vectors():
    pets = ["(NP (N cat))", "(NP (N dog))", "(NP (N tax))"]
    cat = pysom.tree_kernel(pets, kind="pt", vectors="sentence-transformers/all-MiniLM-L6-v2")[0]
    assert cat[1] > cat[2]


def dask():
    read, fit = pysom.distributed.read, pysom.distributed.fit
    from distributed import Client

    folder = pysom.datasets.make_xml_corpus("demo-output/shards", 300, random_state=0)
    with Client(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"):
        model = fit(pysom.TreeClassifier(random_state=0), read(folder))
    assert model.score(*pysom.read(folder)) > 0.9


def check(job, installed):
    try:
        job()
    except ImportError as error:
        if installed or f'pip install ".[{job.__name__}]"' not in str(error):
            raise
    else:
        assert installed, f"{job.__name__} works without its extra"


if __name__ == "__main__":
    for job in (code, vectors, dask):
        check(job, installed=job.__name__ in sys.argv[1:])
