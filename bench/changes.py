"""What ``pysom check`` finds, and how often it cries wolf.

Each collection is cut into two or five folds, and a map of the others checks each fold.
"""

import copy
import csv
import json
import lzma
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from lxml import etree
from sklearn.metrics import roc_auc_score

import pysom
from bench import data
from bench.measure import duration, row, table, timed

ENOUGH, EDITS = 20, 1000
NEW = "zz"


class Json:
    suffix, write = ".json", staticmethod(json.dumps)

    @classmethod
    def places(cls, value, path=""):
        """Each key's path, with the objects that have it and those that might."""
        if isinstance(value, dict):
            yield path, value, Counter(value.keys())
            for key, inner in value.items():
                yield from cls.places(inner, f"{path}.{key}".removeprefix("."))
        elif isinstance(value, list):
            for inner in value:
                yield from cls.places(inner, f"{path}[]")

    @staticmethod
    def join(path, key):
        return f"{path}.{key}".removeprefix(".")

    @staticmethod
    def form(parent, key):
        return "number" if type(parent[key]) in (int, float) else type(parent[key]).__name__

    @classmethod
    def edit(cls, parent, key, how):
        """Whether it could be done."""
        value = parent[key]
        if how in ("removed", "renamed"):
            del parent[key]
        if how in ("renamed", "added"):
            parent[key + NEW] = value
        if how == "retyped":
            parent[key] = 7 if isinstance(value, str) else json.dumps(value)
        return how != "repeated" and (how != "retyped" or value is not None)


class Xml:
    suffix, write = ".xml", staticmethod(lambda root: etree.tostring(root, encoding="unicode"))

    @classmethod
    def places(cls, element, path=""):
        path = f"{path}/{_local(element.tag)}"
        children = [*element.iterchildren(etree.Element)]
        keys = [f"@{_local(name)}" for name in element.attrib]
        yield path, element, Counter(keys + [_local(child.tag) for child in children])
        for child in children:
            yield from cls.places(child, path)

    @staticmethod
    def join(path, key):
        return f"{path}/{key}"

    @staticmethod
    def _found(parent, key):
        if key.startswith("@"):
            return [name for name in parent.attrib if _local(name) == key[1:]]
        return [child for child in parent.iterchildren(etree.Element) if _local(child.tag) == key]

    @classmethod
    def form(cls, parent, key):
        found = cls._found(parent, key)
        text = parent.get(found[0]) if key.startswith("@") else found[0].text or ""
        return len(found), text.isdecimal()

    @classmethod
    def edit(cls, parent, key, how):
        found, (_, is_number) = cls._found(parent, key), cls.form(parent, key)
        for each in found:
            if isinstance(each, str):
                value = parent.attrib.pop(each) if how in ("removed", "renamed") else "many"
                if how != "removed":
                    parent.set(each if how == "retyped" else each + NEW, value)
            elif how == "removed":
                parent.remove(each)
            elif how == "renamed":
                each.tag += NEW
            elif how == "retyped":
                each.text = "many"
            elif how == "added":
                etree.SubElement(parent, each.tag + NEW)
            else:
                parent.extend(copy.deepcopy(each) for _ in range(4))
        return is_number if how == "retyped" else how != "repeated" or not key.startswith("@")


def _local(name):
    return name.rpartition("}")[2]


def agreed(format, documents):
    """The (path, key) that so many documents always have, and whether always in one form."""
    n_documents, keys, forms = Counter(), {}, defaultdict(set)
    for document in documents:
        places = list(format.places(document))
        n_documents.update({path for path, _, _ in places})
        for path, parent, own in places:
            keys[path] = keys.get(path, own.keys()) & own.keys()
            for key in keys[path]:
                forms[path, key].add(format.form(parent, key))
    usual = [path for path in keys if n_documents[path] >= ENOUGH]
    return {(path, key): len(forms[path, key]) == 1 for path in usual for key in keys[path]}


def as_forest(format, documents):
    with tempfile.TemporaryDirectory() as folder:
        for number, document in enumerate(documents):
            Path(folder, f"{number:06}{format.suffix}").write_text(format.write(document), "utf-8")
        return pysom.read(folder, classes=False)[0]


def trial(format, documents, kinds, is_new, rng, n_edits, counts):
    """Fit on some documents, and check the others as they are and with one change each."""
    known = defaultdict(list)
    for at in np.flatnonzero(~is_new):
        known[kinds[at]].append(documents[at])
    training = [documents[at] for at in np.flatnonzero(~is_new)]
    som = pysom.TreeSOM(random_state=0).fit(as_forest(format, training))
    new = [at for at in np.flatnonzero(is_new) if kinds[at] in known]
    alarms = som.changes(as_forest(format, [documents[at] for at in new]))
    for at, changes in zip(new, alarms, strict=True):
        counts["large" if len(known[kinds[at]]) >= ENOUGH else "small"].append(bool(changes))

    paths = {kind: agreed(format, own) for kind, own in known.items() if len(own) >= ENOUGH}
    edited, expected = [], []
    for at in rng.choice([at for at in new if kinds[at] in paths], n_edits):
        document, usual = copy.deepcopy(documents[at]), paths[kinds[at]]
        sites = {
            (path, key): parent
            for path, parent, keys in format.places(document)
            for key in keys
            if (path, key) in usual
        }
        if not sites:
            continue
        (path, key), parent = [*sites.items()][rng.integers(len(sites))]
        how = rng.choice(["removed", "renamed", "retyped", "repeated", "added"])
        if (how not in ("retyped", "repeated") or usual[path, key]) and format.edit(
            parent, key, how
        ):
            edited.append(document)
            expected.append((how, format.join(path, key + NEW * (how == "added"))))
    for (how, path), changes in zip(expected, som.changes(as_forest(format, edited)), strict=True):
        counts[how].append(any(change.path == path for change in changes))
        counts["flagged"] += [bool(changes)] * (how != "added")


def _xml(archive):
    with tarfile.open(archive) as files:
        parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, recover=True)
        for member in files:
            if member.isfile():
                root = etree.parse(files.extractfile(member), parser).getroot()
                etree.strip_elements(root, etree.Entity, with_tail=False)
                yield Path(member.name).name, root


def collections():
    folder = data.folder()
    with lzma.open(folder / "json-events/events.jsonl.xz") as stream:
        events = [*map(json.loads, stream)]
    yield "Webhook events", Json, events, [event.pop("_event") for event in events], 5
    with (folder / "xml-archive/kinds.csv").open() as stream:
        kind_of = dict(csv.reader(stream))
    names, roots = zip(*_xml(folder / "xml-archive/files.tar.xz"), strict=True)
    yield "Debian's XML files", Xml, roots, [kind_of[name] for name in names], 2
    roots = [root for _, root in _xml(folder / "reuters-r8/test.tar.xz")]
    yield "Reuters news", Xml, roots, ["news"] * len(roots), 2
    lines = [
        line
        for part in ("train", "test")
        for line in (folder / f"vega-lite/{part}.jsonl").read_text().splitlines()
    ]
    yield "Vega-Lite charts", Json, [*map(json.loads, lines)], ["chart"] * len(lines), 5


def share(flags):
    return f"{np.mean(flags):.1%} of {len(flags):,}" if flags else ""


def documents():
    edits = ["removed", "renamed", "retyped", "repeated"]
    header = (
        "Changes flagged",
        "With the path",
        "Added keys found",
        "Untouched flagged",
        "In smaller kinds",
    )
    table("Documents whose kind has 20 or more in training", "Collection", *header)
    for name, format, items, kinds, n_folds in collections():
        rng, counts = np.random.default_rng(0), defaultdict(list)
        folds = rng.permutation(len(items)) % n_folds
        for fold in range(n_folds):
            trial(format, items, kinds, folds == fold, rng, EDITS // n_folds, counts)
        found = [flag for how in edits for flag in counts[how]]
        row(
            name,
            share(counts["flagged"]),
            share(found),
            *(share(counts[key]) for key in ("added", "large", "small")),
        )


def tables():
    table("Untouched rows flagged, with half of a table in training", "Table", "Flagged", "Time")
    for name in (
        "churn.csv.gz",
        "life-expectancy.csv.gz",
        "soybean.csv",
        "yeast.csv",
        "mnist_5k.csv.gz",
    ):
        frame = pd.read_csv(data.folder() / "tables" / name).sample(frac=1, random_state=0)
        som = pysom.SOM(shape=(3, 3), n_epochs=1, random_state=0).fit(frame[::2])
        seconds, changes = timed(som.changes, frame[1::2])
        row(name, share([*map(bool, changes)]), duration(seconds))


def outliers():
    title = "`score_samples`: ROC area for a few items of each class, planted among the others"
    table(title, "Collection", "Planted", "Mean", "Range")
    for name, (X, y), count in [
        ("444 XML files of 11 kinds", pysom.read_xml(data.folder() / "xml-kinds"), 3),
        ("INEX 2005 train", data.inex()[:2], 10),
    ]:
        rng, areas = np.random.default_rng(0), []
        for kind in np.unique(y):
            usual, odd = np.flatnonzero(y != kind), rng.permutation(np.flatnonzero(y == kind))
            items = X[np.r_[usual, odd[:count]]]
            scores = pysom.TreeSOM(random_state=0).fit(items).score_samples()
            areas.append(roc_auc_score(np.arange(len(items)) < len(usual), scores))
        row(name, count, f"{np.mean(areas):.2f}", f"{min(areas):.2f} to {max(areas):.2f}")


def speed():
    table("Time to check documents", "Collection", "Reading", "`changes`", "`explain`")
    for name in ("xml-archive/files.tar.xz", "json-events/events.jsonl.xz"):
        seconds, (X, _) = timed(pysom.read, data.folder() / name, classes=False)
        som = pysom.TreeSOM(random_state=0).fit(X[::2])
        row(name, *map(duration, (seconds, timed(som.changes, X)[0], timed(som.explain, X)[0])))


def run():
    documents()
    tables()
    outliers()
    speed()
