"""What ``make demo`` runs: the commands, on real data that come with Python and its packages.

It needs the extra ``[code]``.
"""

import csv
import shutil
import sysconfig
from pathlib import Path

import networkx
from sklearn.datasets import load_wine

from pysom.cli import main

PACKAGES = ["asyncio", "email", "logging", "multiprocessing", "xml"]


def run(command):
    print(f"\n$ pysom {command}", flush=True)
    if status := main(command.split()):
        raise SystemExit(status)


library = Path(sysconfig.get_path("stdlib"))
for package in PACKAGES:
    Path("demo-output/code", package).mkdir(parents=True, exist_ok=True)
    for path in (library / package).rglob("*.py"):
        if b"\ndef " in path.read_bytes() or b"    def " in path.read_bytes():
            name = "-".join(path.relative_to(library / package).parts)
            shutil.copyfile(path, Path("demo-output/code", package, name))
wine = load_wine()
with open("demo-output/wine.csv", "w", newline="") as stream:
    rows = ([*values, f"grape {n + 1}"] for values, n in zip(wine.data, wine.target, strict=True))
    csv.writer(stream).writerows([[*wine.feature_names, "grape"], *rows])
networkx.write_gml(networkx.les_miserables_graph(), "demo-output/les-miserables.gml")

print(f"Which of Python's packages does a function come from? {', '.join(PACKAGES)}")
functions = "demo-output/code --record function_definition"
run(f"evaluate {functions}")
run(f"train {functions} -o demo-output/model.pysom")
run("predict demo-output/model.pysom demo-output/code/email/encoders.py --explain")
for name, command in {
    "functions": f"map {functions} --text",
    "wine": "map demo-output/wine.csv --class-attribute grape",
    "network": "graph demo-output/les-miserables.gml",
}.items():
    run(f"{command} -o demo-output/{name}.png -o demo-output/{name}.html")

print("\nOpen the pictures, and the explorers in a browser:")
for path in sorted([*Path("demo-output").glob("*.png"), *Path("demo-output").glob("*.html")]):
    print(" ", path.resolve())
