"""Choosing a reader from the data, or from how a model's training data were read."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pysom.common import files
from pysom.trees import sources
from pysom.trees.batches import Batch
from pysom.trees.forest import Forest
from pysom.trees.sources import Entry
from pysom.trees.tree_reader import TreeReader
from pysom.trees.xml_reader import MAYBE_NOT_XML, XmlReader, looks_like_xml

XML_OPTIONS = ("text", "attributes", "record", "class_attribute")
PIECE_NODES = 400_000


def holds_xml(entries: list[Entry]) -> bool:
    """Whether the files are XML documents rather than bracketed trees."""
    if any(files.plain_suffix(entry.name) == ".xml" and not entry.is_hidden for entry in entries):
        return True
    for entry in sources.unpack(entries, lambda error: None):
        suffix = files.plain_suffix(entry.name)
        if entry.is_hidden or (suffix in MAYBE_NOT_XML and not entry.is_named):
            continue
        if suffix == ".xml" or looks_like_xml(next(entry.blocks(), b"")):
            return True
    return False


def reader_for(reading: Mapping[str, Any], encoding: str) -> XmlReader | TreeReader:
    if "text" in reading:
        return XmlReader.with_options(*(reading[name] for name in XML_OPTIONS))
    return TreeReader(reading.get("tree"), encoding)


def in_pieces(batches: Iterable[Batch], collapse: bool) -> Iterator[Forest]:
    """Forests large enough to predict efficiently, and small enough to bound memory."""
    held: list[Forest] = []
    nodes = 0

    def piece() -> Forest:
        forest = Forest.concatenate(held)
        return forest.collapse() if collapse else forest

    for batch in batches:
        held.append(batch.forest)
        if (nodes := nodes + batch.forest.n_nodes) >= PIECE_NODES:
            yield piece()
            held, nodes = [], 0
    if nodes:
        yield piece()
