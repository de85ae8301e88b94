"""Choosing a reader from the data, or from how a model's training data were read."""

from collections.abc import Iterable, Iterator

from pysom.files import sources, streams
from pysom.files.sources import Entry
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.batches import Batch
from pysom.trees.readers.brackets import TreeReader
from pysom.trees.readers.xml import MAYBE_NOT_XML, XmlReader, looks_like_xml

XML_OPTIONS = ("text", "attributes", "record", "class_attribute")
PIECE_NODES = 400_000


def holds_xml(entries: list[Entry]) -> bool:
    """Whether the files are XML documents rather than bracketed trees."""
    if any(streams.plain_suffix(entry.name) == ".xml" and not entry.is_hidden for entry in entries):
        return True
    for entry in sources.unpack(entries, lambda error: None):
        suffix = streams.plain_suffix(entry.name)
        if entry.is_hidden or (suffix in MAYBE_NOT_XML and not entry.is_named):
            continue
        if suffix == ".xml" or looks_like_xml(next(entry.blocks(), b"")):
            return True
    return False


def reader_for(reading: Reading, encoding: str) -> XmlReader | TreeReader:
    if reading.format == "xml":
        return XmlReader.with_options(*(getattr(reading, name) for name in XML_OPTIONS))
    return TreeReader(reading.tree, encoding)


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
