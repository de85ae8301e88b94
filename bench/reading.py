"""From files to trees, beside the same parsers with a walk in Python.

For JSON the peer is the module json, and for CoNLL-U the package conllu. XML is read without text
or attributes, and most of its time goes to libxml2 and to opening files.
"""

import gzip
import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import conllu
import lxml.html
import tree_sitter
import tree_sitter_cpp

import pysom
from bench import baselines, data
from bench.measure import duration, fastest, ratio, row, table

PAGES = Path("/usr/share/doc/python3/html")  # Debian's python3-doc


def _unpack(name, folder):
    with tarfile.open(data.folder() / name) as archive:
        archive.extractall(folder, filter="data")
    return folder


def _pages(folder):
    def children(node):
        if isinstance(node, str) or node.tag in ("script", "style"):
            return ()
        parts = [*node.attrib.values(), *(node.text or "").split()]
        for child in node:
            parts += [child, *(child.tail or "").split()]
        return parts

    roots = (lxml.html.parse(path).getroot() for path in sorted(folder.rglob("*.html")))
    return pysom.Forest.from_objects(
        roots, label=lambda node: str(getattr(node, "tag", node)), children=children
    )


def _json_lines(path):
    def children(pair):
        value = pair[1]
        if isinstance(value, dict):
            return sorted(value.items())
        if isinstance(value, list):
            return [("#item", part) for part in value]
        return [] if value is ... else [(word, ...) for word in str(value).split()]

    with path.open() as lines:
        roots = (("#object", json.loads(line)) for line in lines)
        return pysom.Forest.from_objects(roots, label=lambda pair: pair[0], children=children)


def _sentences(path):
    with path.open() as lines:
        roots = conllu.parse_tree_incr(lines)
        return pysom.Forest.from_objects(
            roots, label=lambda node: node.token["form"], children="children"
        )


def _programs(folder):
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
    roots = (parser.parse(path.read_bytes()).root_node for path in sorted(folder.rglob("*.cpp")))
    return pysom.Forest.from_objects(
        roots,
        label=lambda node: node.type if node.child_count else node.text.decode(errors="replace"),
        children=lambda node: [child for child in node.children if child.type != "comment"],
    )


def _compare(name, source, peer, **options):
    slow = fastest(peer, source)[0]
    one, two = (fastest(pysom.read, source, n_jobs=n, **options)[0] for n in (1, 2))
    row(name, duration(slow), duration(one), ratio(slow, one), duration(two))


def xml(folder):
    elements = {"format": "xml", "text": False, "attributes": False}
    small = pysom.datasets.make_xml_corpus(folder / "small", 20_000, random_state=0)
    _compare("XML: 20,000 generated files", small, baselines.lxml_walk, **elements)
    for copy in range(45):
        shutil.copytree(data.folder() / "xml-kinds", folder / "real" / str(copy))
    _compare("XML: 444 real files, 45 times", folder / "real", baselines.lxml_walk, **elements)
    texts = (text for _, text in pysom.datasets.generate_xml(50_000, random_state=0))
    (records := folder / "records.xml").write_text(f"<all>{''.join(texts)}</all>")
    name = "XML: one file of 50,000 records"
    _compare(name, records, baselines.lxml_records, record="item", **elements)


def others(folder):
    if PAGES.is_dir():
        _compare("HTML: Python's manual", PAGES, _pages, format="html", classes=False)
    charts = (data.folder() / "vega-lite/train.jsonl").read_text()
    (lines := folder / "charts.jsonl").write_text(charts * 50)
    _compare("JSON Lines: vega-lite, 50 times", lines, _json_lines)
    packed = (data.folder() / "ud-gum/train.conllu.gz").read_bytes()
    (treebank := folder / "gum.conllu").write_bytes(gzip.decompress(packed))
    _compare("CoNLL-U: ud-gum train", treebank, _sentences)
    _compare("Code: poj104 test", _unpack("poj104/test.tar.xz", folder / "poj"), _programs)


def run():
    table("Reading", "Input", "Python walk", "One thread", "Against it", "Two threads")
    with tempfile.TemporaryDirectory() as folder:
        xml(Path(folder))
        others(Path(folder))
