"""Reading JSON and source code on two threads, against one."""

import tarfile
import tempfile
from pathlib import Path

import scipy

import pysom
from bench import data
from bench.measure import duration, fastest, ratio, row, table


def _inputs(folder):
    charts = (data.folder() / "vega-lite/train.jsonl").read_text()
    (folder / "charts.jsonl").write_text(charts * 200)
    yield "JSON Lines: vega-lite, 200 times", folder / "charts.jsonl"
    (folder / "charts.json").write_text(f"[{','.join(charts.splitlines() * 200)}]")
    yield "The same as one array", folder / "charts.json"
    (folder / "charts").mkdir()
    for number, line in enumerate(charts.splitlines() * 50):
        (folder / f"charts/{number}.json").write_text(line)
    yield "JSON: vega-lite, 50 times, a file each", folder / "charts"
    with tarfile.open(data.folder() / "poj104/test.tar.xz") as archive:
        archive.extractall(folder / "poj", filter="data")
    yield "Code: poj104 test", folder / "poj"
    yield "Code: SciPy's Python files", f"{Path(scipy.__file__).parent}/**/*.py"


def run():
    table("Reading on two threads", "Input", "One thread", "Two threads", "Gain")
    with tempfile.TemporaryDirectory() as folder:
        for name, source in _inputs(Path(folder)):
            one, two = (fastest(pysom.read, source, classes=False, n_jobs=n)[0] for n in (1, 2))
            row(name, duration(one), duration(two), ratio(one, two))
