import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

import pysom

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("PYSOM_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PYSOM_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def inex(data):
    return *pysom.datasets.load_inex2005("train"), *pysom.datasets.load_inex2005("test")


@pytest.fixture(scope="session")
def trec(data):
    train, test = (
        pysom.read_trees(data / "trec-qc" / f"{name}.coarse.klp.gz", tree="grct")
        for name in ("train_5500", "TREC_10")
    )
    return *train, *test


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return pysom.datasets.make_xml_corpus(
        tmp_path_factory.mktemp("corpus"), 240, n_classes=3, random_state=0
    )


@pytest.fixture(scope="session")
def documents(corpus):
    return pysom.read_xml(corpus)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def run_python(tmp_path):
    def run(code):
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
