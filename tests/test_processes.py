"""What shows only in a process of its own."""

import runpy
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.processes
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and Linux's limits")
EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
PEAK = "import re; peak = lambda: int(re.search(r'VmHWM:\\s+(\\d+)', open('/proc/self/status').read())[1]) / 1e3\n"


def test_help_imports_nothing_heavy(run_python):
    code = """
import contextlib, sys
from pysom.cli import main
with contextlib.suppress(SystemExit):
    main(["--help"])
print([name for name in ("numpy", "sklearn", "matplotlib") if name in sys.modules])"""
    assert run_python(code).endswith("[]")


def test_training_imports_no_library_that_it_does_not_use(run_python, write):
    write("a.trees", "1 (a b)\n2 (c d)\n" * 5)
    code = """
import sys
from pysom.cli import main
assert main(["evaluate", "a.trees", "a.trees"]) == 0
print([name for name in ("dask", "matplotlib", "tokenizers") if name in sys.modules])"""
    assert run_python(code).endswith("[]")


def test_a_command_reads_pandas_files_without_pandas(run_python, tmp_path):
    import pandas as pd

    days = pd.date_range("2024-01-01", periods=30, unit="ns")
    pd.DataFrame({"a": range(0, 60, 2), "b": [1.5, 9] * 15}, days).to_parquet(
        tmp_path / "t.parquet"
    )
    code = """
import sys
class NotInstalled:
    def find_spec(self, name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, NotInstalled())
from pysom.cli import main
print(main("map t.parquet -o t.png -o t.html -o t.csv".split()), open("t.csv").readlines()[1][:10])"""
    assert run_python(code).endswith("0 2024-01-01")


def test_a_pickle_works_after_other_trees_were_read(run_python):
    ask = "print(model.decision_function(['(a b)', '(new c)']).tolist())"
    start = "import pickle, pysom\n"
    first = run_python(
        f"{start}model = pysom.TreeClassifier().fit(['(a b)', '(c d)'], [0, 1])\npickle.dump(model, open('m', 'wb'))\n{ask}"
    )
    assert first == run_python(
        f"{start}pysom.tree_kernel(['(d c x)'])\nmodel = pickle.load(open('m', 'rb'))\n{ask}"
    )


@linux_only
def test_a_forked_child_and_a_parallel_search_do_not_hang(run_python):
    code = """
import multiprocessing, numpy as np, pysom
from sklearn.model_selection import GridSearchCV
X = np.random.default_rng(0).random((5000, 20))
def fit(_=None):
    return pysom.SOM(random_state=0, n_jobs=2, n_epochs=2).fit(X).energy_
before = fit()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(fit, [0]) == [before] == [fit()]
som = pysom.SOM(random_state=0, n_jobs=2)
scores = {GridSearchCV(som, {"n_epochs": [1, 2]}, cv=2, n_jobs=n).fit(X).best_score_ for n in (1, 2)}
print(len(scores))"""
    assert run_python(code) == "1"


@linux_only
@pytest.mark.parametrize(
    "long_work",
    [
        "pysom.SOM(shape=(200, 200), init='random').fit(np.random.rand(100_000, 200))",
        "pysom.tree_kernel(['(a ' * 300_000 + ')' * 300_000], kind='pt')",
        "Grid((250, 4000)).smooth(np.ones(10**6), 1000)",
    ],
    ids=["winners", "kernel", "a million units"],
)
def test_ctrl_c_stops_work_in_the_core(run_python, long_work):
    """Python alone runs a signal's handler once after a call. Only the core runs it within one."""
    code = f"""
import signal, sys, numpy as np, pysom
from pysom.maps.grid import Grid
pysom.SOM, pysom.tree_kernel
in_a_row = 0
def on_signal(*_):
    global in_a_row
    in_a_row += 1
    if in_a_row == 5:
        raise KeyboardInterrupt
def on_progress(frame, *_):
    global in_a_row
    if frame.f_code is not on_signal.__code__:
        in_a_row = 0
signal.signal(signal.SIGALRM, on_signal)
signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
try:
    sys.setprofile(on_progress)
    {long_work}
except KeyboardInterrupt:
    print("stopped")
signal.setitimer(signal.ITIMER_REAL, 0)"""
    assert run_python(code) == "stopped"


@linux_only
def test_scoring_holds_no_table_of_items_by_units(run_python):
    code = """
import numpy as np, pysom
X, som = np.random.rand(200_000, 3), pysom.SOM(shape=(50, 50), n_epochs=1)
before = peak()
som.fit(X).predict(X)
print(peak() - before)"""
    assert float(run_python(PEAK + code)) < 200


@linux_only
def test_input_past_the_limits_is_refused_under_a_cap_on_memory(run_python):
    code = """
import gzip, resource, pyarrow.parquet, pysom
from scipy import sparse
calls = [
    lambda: pysom.read_xml("bomb.xml.gz", n_jobs=1),
    lambda: pysom.read_trees("bomb.xml.gz"),
    lambda: pysom.read_graph("huge.net"),
    lambda: pysom.read_graph("lines.sif.gz"),
    lambda: pysom.read_graph("wide.csv"),
    lambda: pysom.read_graph("tall.parquet"),
    lambda: pysom.read("long.json", n_jobs=1),
    *(lambda f=f: pysom.read("bomb.xml.gz", f, n_jobs=1) for f in ("html", "conllu")),
    lambda: pysom.tree_kernel(["(a)"] * 70_000),
    lambda: pysom.diffusion_kernel(sparse.identity(70_000)),
    lambda: pysom.SOMSD(encoding="positional").fit(["(r" + " x" * 100_000 + ")"]),
]
open("bomb.xml.gz", "wb").write(gzip.compress(b"<a>") + gzip.compress(b" " * 2**24) * 1000)
open("huge.net", "w").write("*Vertices 49000000")
open("lines.sif.gz", "wb").write(gzip.compress(b"a b c\\n" * 2**22) * 100)
open("wide.csv", "w").write("1," * 10**6)
open("long.json", "w").writelines(["[[", *["[]," * 2**20] * 90])
ones = pyarrow.table({"from": pyarrow.repeat(1, 10**7), "to": pyarrow.repeat(2, 10**7)})
with pyarrow.parquet.ParquetWriter("tall.parquet", ones.schema) as writer:
    for _ in range(10):
        writer.write_table(ones)
pysom.tree_kernel, pysom.SOMSD, pysom.read_graph
used = int(open("/proc/self/statm").read().split()[0]) * 4096
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, -1))
for call in calls:
    try:
        call()
    except (pysom.DataError, MemoryError) as error:
        print("limit" in str(error) or "is available" in str(error))"""
    assert run_python(code).split() == ["True"] * 12


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_examples_run(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out
