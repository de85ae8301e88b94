"""Atheris on the readers and the model loader: readers.py TARGET [libFuzzer options].

Any input must give a result, a DataError or a MemoryError.
"""

import gc
import io
import json
import shutil
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FunctionType

import atheris
import numpy as np

import pysom
import pysom.graphs.readers.graph_file
import pysom.trees.readers.functions
import pysom.trees.readers.label_file
from pysom import saving
from pysom.files.tables import read_table

LONG_SEED = 16_000
TREES = ["(a (b c) d)", "(a b b)", "(x (y z))"]


def _packed(kind):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").mkdir()
        Path(folder, "in/a.xml").write_text("<a/>")
        return Path(shutil.make_archive(f"{folder}/all", kind, folder, "in")).read_bytes()[:2048]


SEEDS = {
    "graph": [
        b'Title\nsource;target;weight\n"a b";c;2,5\nc;d;1\n',
        b"0 1\n1 2\n",
        b",a,b\na,0,1\nb,1,0\n",
        b"# note\n1 2 3.5\n2 3 {'weight': 1}\n",
        b'graph [ directed 1 node [ id 1 label "a" g [ x 1.5 ] ] edge [ source 1 target 1 value 2 ] ]',
        b'*Vertices 2\n1 "a" 0.1 0.2\n*Arcs\n1 2 2 c Red\n*Edgeslist\n1 2\n*Matrix\n0 1 1 0\n*Vector v\n*Vertices 2\n1\n2',
        b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1.5\n",
        b"%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n",
        b'<graphml><key id="w" for="edge" attr.name="weight" attr.type="int"><default>1</default></key>'
        b'<graph><node id="a"/><edge source="a" target="a"><data key="w">2</data></edge></graph></graphml>',
    ],
    "labels": [b"name,class\na.xml,x\nb/c.xml,y\n", b"class\nx\ny\n", b"a x\nc y z\n"],
    "table": [b'Title\n"";"a";"b"\n"1";1.234,5;NA\n"2";2;"x\ny"\n', b"# a b\n1  2\n3\t4\n"],
    "rows": [b'id,text,k\n1,"a, b\nc",x\n2,d,y\n', b"text\na b\nc; d\n"],
    "xml": [
        b'\7<!DOCTYPE a SYSTEM "d" [<!ENTITY e "<b/>">]><a xmlns:n="u"><r k="&uuml;">&e; t</r></a>'
    ],
    "html": [b"\7<meta charset=koi8-r><r k=a>b<script>c</script><img src='data:a,b'></html><p>"],
    "json": [
        b'\x09[{"k": 1, "a": [2.5, {"r": null}]}]',
        b'\5{"r": [{"k": "a"}]}\n{"b": "\\ud800"}\n',
    ],
    "code": [b"\1def r(x):\n  return f'a\\n{x}' # c\n"],
    "archive": [_packed(kind) for kind in ("zip", "tar", "gztar")],
    "model": [bytes(range(start, start + 12)) for start in range(20)],
}
FIXTURES = sorted((Path(__file__).parents[1] / "models").glob("*/*.pysom"))
USES = {
    "SOM": np.eye(3),
    "KernelSOM": np.eye(3),
    "MedianSOM": np.eye(3),
    "RelationalSOM": np.eye(3),
}
ODD_VALUES = [None, -1, 0, 1, 2, 10**9, 1e300, "x", [], True, {"array": 0}, {"array": 1}]


def edit_json(value, provider):
    """Replace one value somewhere in the tree."""
    keys = []
    if isinstance(value, dict):
        keys = list(value)
    elif isinstance(value, list):
        keys = list(range(len(value)))
    if not keys or provider.ConsumeIntInRange(0, 15) == 1:
        return provider.PickValueInList(ODD_VALUES)
    key = provider.PickValueInList(keys)
    value[key] = edit_json(value[key], provider)
    return value


def fuzz_model(path, data):
    """Edits a real model and mends its checksum, to get past that guard."""
    provider = atheris.FuzzedDataProvider(data)
    with zipfile.ZipFile(provider.PickValueInList(FIXTURES)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()[:-1]}
    name = provider.PickValueInList(list(members))
    if name == "model.json":
        header = json.loads(members[name])
        members[name] = json.dumps(
            {**header, "model": edit_json(header["model"], provider)}
        ).encode()
    else:
        content = bytearray(members[name])
        for _ in range(provider.ConsumeIntInRange(1, 4)):
            content[provider.ConsumeIntInRange(8, len(content) - 1)] = provider.ConsumeIntInRange(
                0, 255
            )
        members[name] = bytes(content)
    members["sha256"] = saving._digest(members.values())
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    path.write_bytes(buffer.getvalue())
    model = pysom.load(path)
    for method in ("predict", "transform", "clusters"):
        with suppress(Exception):  # a forged model may raise anything, but must not crash
            arguments = [] if method == "clusters" else [USES.get(type(model).__name__, TREES)]
            getattr(model.set_params(n_jobs=1), method)(*arguments)


def fuzz_documents(form, path, data):
    flags = data[0] if data else 0
    path.write_bytes(data[1:])
    options = {"text": bool(flags & 1), "attributes": bool(flags & 2), "n_jobs": 1}
    options |= {"record": "r" if flags & 4 else None, "on_error": "skip" if flags & 16 else "raise"}
    options |= (
        {"language": "python"}
        if form == "code"
        else {"class_attribute": "k" if flags & 8 else None}
    )
    X, _ = pysom.read(path, form, **options)
    assert len(X.names) == len(X.to_strings())


fuzz_xml, fuzz_html, fuzz_json, fuzz_code = (
    partial(fuzz_documents, form) for form in ("xml", "html", "json", "code")
)


def fuzz_archive(path, data):
    path.write_bytes(data)
    pysom.read(path, "xml", n_jobs=1)


def fuzz_graph(path, data):
    path.write_bytes(data)
    adjacency = pysom.read_graph(path).adjacency
    assert np.isfinite(adjacency.data).all()
    assert (adjacency != adjacency.T).nnz == 0


def fuzz_labels(path, data):
    path.write_bytes(data)
    assert len(pysom.read_labels(path, ["a.xml", "b/c.xml"])) == 2


def fuzz_table(path, data):
    path.write_bytes(data)
    table = read_table(path)
    assert all(len(column.values()) == len(table) for column in table.columns)


def fuzz_rows(path, data):
    path.write_bytes(data)
    X, _ = pysom.read(path, "table", n_jobs=1)
    assert len(X.names) == len(X.texts())


def saved_forms(seed):
    """With every line ending, and also as long as the fuzzer may go."""
    for ending in (b"\n", b"\r\n", b"\r"):
        yield (text := seed.replace(b"\n", ending))
        yield text + text.splitlines(keepends=True)[-1] * (LONG_SEED // len(text))


def instrument():
    """One by one: an editable install is imported past Atheris's own hook."""
    for thing in gc.get_objects():
        if isinstance(thing, FunctionType) and str(thing.__module__).startswith("pysom."):
            atheris.instrument_func(thing)


def main():
    instrument()
    target = sys.argv.pop(1)
    warnings.simplefilter("ignore")
    # Or the time would go on naming vertices that have no edges.
    pysom.graphs.readers.graph_file.MAX_VERTICES = 10_000
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus")
        corpus.mkdir()
        seeds = [form for seed in SEEDS[target] for form in saved_forms(seed)]
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)

        def run(data):
            with suppress(pysom.DataError, MemoryError):
                globals()[f"fuzz_{target}"](Path(folder, "input"), data)

        atheris.Setup([*sys.argv, str(corpus)], run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
