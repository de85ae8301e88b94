"""Cluster parse trees: here, those of the functions in some of Python's own modules."""

import ast
import inspect
import statistics
import textwrap
from pathlib import Path

import pysom

modules = [ast.parse(inspect.getsource(module)) for module in (ast, inspect, statistics, textwrap)]
functions = [
    node for module in modules for node in ast.walk(module) if isinstance(node, ast.FunctionDef)
]
X = pysom.Forest.from_objects(
    functions,
    label=lambda node: type(node).__name__,
    children=ast.iter_child_nodes,
    names=[function.name for function in functions],
)

som = pysom.TreeSOM(random_state=0).fit(X)
groups = som.clusters(6)
for group in range(6):
    print(f"Cluster {group}:", ", ".join(X[groups == group].names[:5]))
print("The oddest function:", X.names[som.score_samples(X).argmin()])

Path("demo-output").mkdir(exist_ok=True)
pysom.plot.explorer(som, X, n_clusters=6, path="demo-output/functions.html")
