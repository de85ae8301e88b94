"""XML documents, whole or record by record."""

import re
from collections.abc import Iterator
from typing import Any

from pysom import _core
from pysom.common.threads import ordered_map
from pysom.files import xml_parsing
from pysom.files.contents import File
from pysom.files.xml_records import Piece, RecordTags, cut_into_pieces, expand_name
from pysom.trees.forest.container import Forest
from pysom.trees.readers._builder import Builder, add_markup
from pysom.trees.readers.items import Format, Items, Values, finish, record_names

# Text may start with a name in angle brackets too, but closes none.
_START = re.compile(r"<(?:!|\?(?!php)|[^?].*?(?:</|/>|=[\"']))", re.DOTALL)


def read(file: File, items: Items) -> Iterator[None]:
    location, note, reading = file.entry.location, items.omissions.notes.append, items.reading
    encoding = file.encoding(reading)
    if reading.record is None:
        data = file.content(xml_parsing.MAX_DOCUMENT, xml_parsing.TOO_LARGE)
        root = xml_parsing.parse_document(data, location, note, encoding)
        items.name_built(file, [file.entry.name], _add([root], len(data), items.builder, items))
        return
    tags, count = RecordTags(reading.record), 0

    def read_pieces(pieces: list[Piece]) -> tuple[_core.Forest, Values]:
        builder = Builder()
        records = [each for piece in pieces for each in tags.outermost(piece.parse(location, note))]
        values = _add(records, 0, builder, items)
        return finish(builder), values

    groups = cut_into_pieces(file.blocks(), location, tags, encoding)
    for core, values in ordered_map(read_pieces, groups, items.threads):
        items.add_forest(file, Forest(core, record_names(file, count, len(core)), reading), values)
        count += len(core)
        yield


def _add(elements: list[Any], size: int, builder: Builder, items: Items) -> Values:
    """Add a tree for each element of a document of ``size`` bytes, without the left-out fields."""
    values = {}
    for name in items.left_out:
        values[name] = [each.attrib.pop(expand_name(name, each), None) for each in elements]
    add_markup(builder, elements, size, items.reading.text, items.reading.attributes)
    return values


FORMAT = Format(
    name="xml",
    what="XML documents",
    suffixes=frozenset({".xml"}),
    read=read,
    looks_like=lambda start: bool(_START.match(start)),
    has_one_item_a_file=True,
)
