"""How well the SOM for vectors fills gaps."""

import numpy as np
from sklearn.impute import KNNImputer, SimpleImputer

import pysom
from bench.measure import row, table
from bench.vectors import hidden, numbers


def run():
    sets = {"yeast": numbers("yeast.csv"), "mnist_5k": numbers("mnist_5k.csv.gz")}
    imputers = {
        "`SOM().impute`": lambda X: pysom.SOM(random_state=0).fit(X).impute(X),
        "`KNNImputer()`": KNNImputer().fit_transform,
        "Column mean": SimpleImputer().fit_transform,
    }
    table("Root mean squared error on a fifth of the cells, hidden at random", "Data", *imputers)
    for name, X in sets.items():
        gapped = hidden(X, 0.2)
        is_hidden = np.isnan(gapped) & ~np.isnan(X)
        errors = [(impute(gapped) - X)[is_hidden] for impute in imputers.values()]
        row(name, *(f"{np.sqrt(np.mean(np.square(each))):.3g}" for each in errors))
