"""XML documents, whole or record by record."""

from collections.abc import Iterator
from typing import Any

from pysom import _core
from pysom.common.threads import ordered_map
from pysom.files import xml_parsing
from pysom.files.contents import File
from pysom.files.xml_records import Piece, RecordTags, cut_into_pieces, expand_name
from pysom.trees.forest.container import Forest
from pysom.trees.readers._builder import Builder, add_markup
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    location, note = file.entry.location, items.omissions.notes.append
    if options.records is None:
        data = file.content(xml_parsing.MAX_DOCUMENT, xml_parsing.TOO_LARGE)
        root = xml_parsing.parse_document(data, location, note)
        items.name_built(
            file, [file.entry.name], add_elements([root], len(data), items.builder, options)
        )
        return
    tags, count = RecordTags(options.records), 0

    def read_pieces(pieces: list[Piece]) -> tuple[_core.Forest, list[str | None]]:
        builder, classes = Builder(), []
        for piece in pieces:
            root = piece.parse(location, note)
            classes += add_elements(tags.outermost(root), len(piece.data), builder, options)
        return _core.Forest.from_capsule(builder.finish()), classes

    groups = cut_into_pieces(file.blocks(), location, tags)
    for core, classes in ordered_map(read_pieces, groups, items.threads):
        names = record_names(file, count, len(classes))
        items.add_forest(file, Forest(core, names, items.reading), classes)
        count += len(classes)
        yield


def record_names(file: File, before: int, count: int) -> list[str]:
    name = file.entry.name
    return [f"{name}#{number}" for number in range(before + 1, before + count + 1)]


def add_elements(
    elements: list[Any], size: int, builder: Builder, options: Options, is_html: bool = False
) -> list[str | None]:
    """Add a tree for each element of a document of ``size`` bytes, and return their classes."""
    classes: list[str | None] = [None] * len(elements)
    if (key := options.class_attribute) is not None:
        key = key.lower() if is_html else key
        # Taken out, since the class must not be among the features that predict it.
        classes = [each.attrib.pop(expand_name(key, each), None) for each in elements]
    add_markup(builder, elements, size, options.text, options.attributes, is_html)
    return classes


FORMAT = Format(
    name="xml",
    what="XML documents",
    suffixes=frozenset({".xml"}),
    options=frozenset({"text", "attributes", "record", "class_attribute"}),
    looks_like=lambda start: start.startswith("<") and not start.startswith("<?php"),
    read=read,
    has_one_item_a_file=True,
)
