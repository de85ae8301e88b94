"""What ``make demo`` runs: the commands, on real data that come with pysom's own dependencies."""

import ast
import csv
import shlex
from pathlib import Path

import networkx
import scipy
from sklearn.datasets import load_wine

from pysom.cli import main

OUTPUT = Path("demo-output")
PACKAGES = ["integrate", "interpolate", "io", "linalg", "ndimage", "optimize", "signal", "stats"]
FEWEST_WORDS = 12


def run(command):
    print(f"\n$ pysom {command}", flush=True)
    if status := main(shlex.split(command)):
        raise SystemExit(status)


def write_csv(name, rows):
    with open(OUTPUT / name, "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)


def described_functions(package):
    """(name, package, text) for its public functions and classes, from their docstrings."""
    texts = {}
    for path in sorted(Path(scipy.__file__).with_name(package).rglob("*.py")):
        if "tests" in path.parts[-3:]:
            continue
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name[0] != "_":
                # The prose before the first heading, such as "Parameters".
                words = (ast.get_docstring(node) or "").partition("\n---")[0].split()[:-1]
                if len(words) >= FEWEST_WORDS:
                    texts[node.name.removesuffix("_gen")] = " ".join(words)
    return [(name, package, text) for name, text in texts.items()]


OUTPUT.mkdir(exist_ok=True)
functions = [row for package in PACKAGES for row in described_functions(package)]
write_csv("scipy.csv", [("function", "package", "text"), *functions])
wine = load_wine()
wines = ([*values, "ABC"[n]] for values, n in zip(wine.data, wine.target, strict=True))
write_csv("wine.csv", [[*wine.feature_names, "grape"], *wines])
networkx.write_gml(networkx.les_miserables_graph(), OUTPUT / "les-miserables.gml")

texts = "demo-output/scipy.csv --text --name-attribute function"
print("Can SciPy's description of a function tell which package it is in?")
run(f"evaluate {texts} --class-attribute package")
for name, (question, command) in {
    "scipy": ("What is SciPy about, by those descriptions?", f"map {texts} --ignore package"),
    "wine": ("What kinds of wine are there?", "map demo-output/wine.csv --class-attribute grape"),
    "network": ("Who meets whom in Les Misérables?", "graph demo-output/les-miserables.gml"),
}.items():
    print(f"\n{question}")
    run(f"{command} -o demo-output/{name}.png -o demo-output/{name}.html")

print("\nOpen the pictures, and the explorers in a browser:")
for path in sorted([*OUTPUT.glob("*.png"), *OUTPUT.glob("*.html")]):
    print(" ", path.resolve())
