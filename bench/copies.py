"""Whether ``pysom similar`` puts planted copies first, and what it costs.

The copies are of items from the larger half. The weights of the features were chosen on other
draws. An item's "own copies" are those that ``similar`` finds within a distance of 0.2.
"""

import ast
import csv
import gzip
import keyword
import re
import sysconfig
import tarfile
import tempfile
import textwrap
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import pysom
from bench import data
from bench.measure import duration, ratio, row, table, timed

ITEMS, PLANTED, FIRST, DRAWS = 800, 20, 30, 3
OWN_COPY = 0.2  # the distance within which two items of a collection are copies already


def renamed(text, names, rng):
    """Each of the names becomes a made-up word."""
    new = {name: "".join(rng.choice([*"bcdfgklmnprstvz"], 7)) for name in sorted(names)}
    return re.sub(r"\w+", lambda word: new.get(word[0], word[0]), text)


def inserted(text, line, pattern, rng):
    ends = [found.end() for found in re.finditer(pattern, text)] or [len(text)]
    at = ends[rng.integers(len(ends))]
    return text[:at] + line + text[at:]


def copy_function(source, rng):
    (function,) = ast.parse(source).body
    nodes = [*ast.walk(function)]
    names = {
        node.id
        for node in nodes
        if isinstance(getattr(node, "ctx", None), ast.Store) and hasattr(node, "id")
    }
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)} | {function.name}
    function.body.insert(
        rng.integers(1, len(function.body) + 1), ast.parse("log.debug('step')").body[0]
    )
    return renamed(ast.unparse(function), names - {"self", *keyword.kwlist}, rng)


def copy_program(source, rng):
    kept = "int char long float double void main for if else while do return break continue struct"
    kept += " printf scanf cin cout endl strlen gets sizeof unsigned const switch case bool"
    names = set(re.findall(r"(?<![%\\])\b[A-Za-z_]\w*", source)) - set(kept.split())
    return inserted(renamed(source, names, rng), "\nfflush(stdout);", r";(?=\s*\n)", rng)


def copy_page(page, rng):
    values = re.findall(r'\b(?:id|name|for|action)="([^"]*)"', page)
    markup = set(
        re.findall(r"\w+", " ".join(re.findall(r'<[\w:?]+|[\w:]+=|&\w+;|"http[^"]*"', page)))
    )
    page = renamed(page, set(re.findall(r"[A-Za-z]\w+", " ".join(values))) - markup, rng)
    return inserted(page, "<p>Call us if you need any help.</p>", r"</\w+>(?=\s*<)", rng)


def copy_text(text, rng):
    names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text))
    return inserted(
        renamed(text, names, rng), " More details will follow later today.", r"\.(?=\s)", rng
    )


def _functions():
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        source = path.read_text("utf-8")
        lines = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                text = textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))
                if text.startswith("def"):
                    yield text


def _files(archive):
    with tarfile.open(data.folder() / archive) as files:
        return [
            files.extractfile(each).read().decode(errors="replace")
            for each in files
            if each.isfile()
        ]


def collections():
    yield "Python's own functions", ".py", [*_functions()], copy_function
    yield "C programs (poj104)", ".cpp", _files("poj104/test.tar.xz"), copy_program
    yield "HTML forms", ".html", _files("html-forms/train.tar.xz"), copy_page
    pages = [text for text in _files("xml-archive/files.tar.xz") if "<page " in text[:500]]
    yield "GNOME's help pages", ".xml", pages, copy_page
    news = [re.sub(r"<[^>]*>", " ", text) for text in _files("reuters-r8/test.tar.xz")]
    yield "Reuters news", ".txt", news, copy_text
    with gzip.open(data.folder() / "texts/ag-news/train.csv.gz", "rt") as stream:
        yield (
            "Leads of news (ag-news)",
            ".txt",
            [each["text"] for each in csv.DictReader(stream)],
            copy_text,
        )


def without_copies(texts, suffix):
    later = {pair.other for pair in pysom.find_copies(as_forest(texts, suffix), OWN_COPY)}
    return [text for at, text in enumerate(texts) if at not in later]


def plant(texts, make_copy, rng):
    """The texts with copies of some of their larger half at the end, and the pairs."""
    larger = np.argsort([*map(len, texts)], kind="stable")[len(texts) // 2 :]
    originals = rng.choice(larger, PLANTED, replace=False)
    copies = [make_copy(texts[at], rng) for at in originals]
    return texts + copies, {
        (at, len(texts) + number) for number, at in enumerate(originals.tolist())
    }


def as_forest(texts, suffix):
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number:05}{suffix}").write_text(text, "utf-8")
        return pysom.read(folder, classes=False)[0]


def by_tfidf(texts):
    rows = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)
    cosines = np.triu((rows @ rows.T).toarray(), 1)
    return {divmod(at, len(texts)) for at in np.argsort(-cosines.ravel())[:FIRST].tolist()}


def planted():
    title = f"Of {PLANTED} copies planted among {ITEMS} items: those in the first {FIRST} pairs"
    table(title, "Collection", "`similar`", "Listed at all", "TF-IDF cosine", "Own copies removed")
    for name, suffix, texts, make_copy in collections():
        counts = []
        for seed in range(DRAWS):
            rng = np.random.default_rng(seed)
            sample = [texts[at] for at in rng.permutation(len(texts))[:ITEMS]]
            items, wanted = plant(sample, make_copy, rng)
            pairs = [pair[:2] for pair in pysom.find_copies(as_forest(items, suffix))]
            found = pairs[:FIRST], pairs, by_tfidf(items)
            counts.append([len(wanted.intersection(each)) for each in found])
            items, wanted = plant(without_copies(sample, suffix), make_copy, rng)
            pairs = pysom.find_copies(as_forest(items, suffix))[:FIRST]
            counts[-1].append(len(wanted.intersection(pair[:2] for pair in pairs)))
        row(name, *(", ".join(map(str, each)) for each in zip(*counts, strict=True)))


def speed():
    table("Time for poj104", "Programs", "Reading", "Finding the pairs", "As a share", "Pairs")
    parts = [data.folder() / f"poj104/{part}.tar.xz" for part in ("test", "train")]
    for paths in (parts[:1], parts):
        reading, (X, _) = timed(pysom.read, paths, classes=False)
        finding, pairs = timed(pysom.find_copies, X)
        row(
            f"{len(X):,}",
            duration(reading),
            duration(finding),
            ratio(finding, reading),
            f"{len(pairs):,}",
        )


def run():
    planted()
    speed()
