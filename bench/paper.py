"""Tables 1 and 2 of Aiolli et al., on INEX 2005. Every choice is made on the training file.

The paper lists neither its split nor its maps, so ours are nine of 55 x 40 to 110 x 80 units. They
take the three values of mu, out of seven, with the least error on the validation split.
"""

import numpy as np
from sklearn.model_selection import train_test_split

import pysom
from bench import data
from bench.measure import row, table

SHAPES = [(55, 40), (80, 60), (110, 80)]
MU_CANDIDATES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6]
EPSILONS = [1, 2, 3, 4, 5]
PAPER_MAPS = [11.69, 14.01, 14.06, 11.46, 12.23, 7.30, 9.28, 6.14, 6.10]
PAPER_KERNELS = {"st": (11.27, 1.1), "sst": (11.21, 0.1)}  # error and decay, both at C = 10
PAPER_MEANS = {
    "SOM-SD, 1-NN": "10.25 ± 3.16",
    "Mask, epsilon 1": "5.84 ± 0.78",
    "Mask, epsilon 2": "5.69 ± 0.67",
    "Mask, epsilon 3": "5.91 ± 0.88",
    "Mask, epsilon 4": "5.92 ± 0.87",
    "Mask, epsilon 5": "5.99 ± 0.75",
    "Mask, epsilon chosen on validation": "5.82 ± 0.77",
}


def error(model, X, y, X_test, y_test):
    return 100 * (1 - model.fit(X, y).score(X_test, y_test))


def make_map(shape, mu, encoding):
    return pysom.SOMSD(shape=shape, mu=mu, encoding=encoding, random_state=0)


def best_mus(X, y, encoding):
    """The three with the least 1-NN error on the validation split, on the smallest map."""
    parts = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    split = parts[0], parts[2], parts[1], parts[3]

    def validation_error(mu):
        return error(pysom.SOMSDClassifier(make_map(SHAPES[0], mu, encoding)), *split)

    return sorted(sorted(MU_CANDIDATES, key=validation_error)[:3])


def errors_on(som, corpus):
    """One for each of PAPER_MEANS."""
    models = [
        pysom.TreeClassifier(pysom.ActivationMask(som, epsilon=epsilon), random_state=0)
        for epsilon in EPSILONS
    ]
    masks = [error(model, *corpus) for model in models]
    chosen = np.argmin([model.validation_error_ for model in models])
    return [error(pysom.SOMSDClassifier(som), *corpus), *masks, masks[chosen]]


def nine_maps(corpus, encoding):
    mus = best_mus(*corpus[:2], encoding)
    maps = [make_map(shape, mu, encoding) for shape in SHAPES for mu in mus]
    return maps, np.array([errors_on(som, corpus) for som in maps])


def run():
    corpus = data.inex()
    maps, positional = nine_maps(corpus, "positional")
    siblings = nine_maps(corpus, "siblings")[1]

    header = "Paper's map, 1-NN", "Our shape", "Our mu", "Our 1-NN", "Our mask, chosen epsilon"
    table("Table 1: test error of nine positional maps, %", "Map", *header)
    for at, (som, paper, errors) in enumerate(zip(maps, PAPER_MAPS, positional, strict=True)):
        shape = " x ".join(map(str, som.shape))
        row(at + 1, f"{paper:.2f}", shape, som.mu, f"{errors[0]:.2f}", f"{errors[-1]:.2f}")

    table("Table 2: test error, %", "Method", "Paper", "pysom", "With the sibling encoding")
    for kind, (paper, decay) in PAPER_KERNELS.items():
        model = pysom.TreeClassifier(kind, random_state=0)
        ours = f"{error(model, *corpus):.2f}"
        settings = "decay {decay:g}, C {C:g}".format(**model.best_params_)
        row(f"{kind.upper()}, chosen on validation ({settings})", paper, ours, "")
        ours = (
            f"{error(pysom.TreeClassifier(kind, decay=decay, C=10, random_state=0), *corpus):.2f}"
        )
        row(f"{kind.upper()}, the paper's settings (decay {decay}, C 10)", paper, ours, "")
    for at, (method, paper) in enumerate(PAPER_MEANS.items()):
        columns = positional[:, at], siblings[:, at]
        row(method, paper, *(f"{x.mean():.2f} ± {x.std(ddof=1):.2f}" for x in columns))
    row("`TreeClassifier()`", "", "", f"{error(pysom.TreeClassifier(random_state=0), *corpus):.2f}")
