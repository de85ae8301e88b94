"""Training on one machine, with the same number of generated documents in ever more classes."""

import tempfile
from pathlib import Path

import pysom
from bench.measure import duration, in_new_process, memory_mb, row, table, timed

TEST_DOCUMENTS = 2000


def documents(count, n_classes):
    options = {"n_classes": n_classes, "separation": 0.5, "random_state": 0}
    classes, texts = zip(*pysom.datasets.generate_xml(count, **options), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "all.xml")
        path.write_text(f"<all>{''.join(texts)}</all>")
        return pysom.read_xml(path, record="item", classes=False)[0], classes


def _train(count, n_classes):
    X, y = documents(count + TEST_DOCUMENTS, n_classes)
    model = pysom.TreeClassifier(random_state=0, n_jobs=2)
    seconds = timed(model.fit, X[:count], y[:count])[0]
    return seconds, memory_mb(), model.score(X[count:], y[count:])


def run(count=20_000, class_counts=(50, 500, 5000)):
    title = f"`TreeClassifier()` on {count:,} documents, on two threads"
    table(title, "Classes", "Fit", "For each class", "Peak", "Accuracy")
    for n_classes in class_counts:
        seconds, peak, accuracy = in_new_process(_train, count, n_classes)
        times = duration(seconds), duration(seconds / n_classes)
        row(f"{n_classes:,}", *times, f"{peak:,.0f} MB", f"{accuracy:.1%}")
