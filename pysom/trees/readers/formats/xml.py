"""XML documents, whole or record by record."""

from collections.abc import Iterator, Sequence
from typing import Any

from pysom.files import xml_parsing
from pysom.files.contents import File
from pysom.trees.readers._builder import MarkupWalk
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    location, note = file.entry.location, items.omissions.notes.append
    if options.records is None:
        data = file.content(xml_parsing.MAX_DOCUMENT, xml_parsing.TOO_LARGE)
        root = xml_parsing.parse_document(data, location, options.text, note)
        add_elements([root], [file.entry.name], file, options, items)
        return
    count = 0
    for records in xml_parsing.stream_records(
        file.blocks(), location, options.records, options.text, note
    ):
        add_elements(records, record_names(file, count, len(records)), file, options, items)
        count += len(records)
        yield


def record_names(file: File, before: int, count: int) -> list[str]:
    return [f"{file.entry.name}#{number}" for number in range(before + 1, before + count + 1)]


def add_elements(
    elements: list[Any], names: Sequence[str], file: File, options: Options, items: Items
) -> None:
    key = options.class_attribute
    classes: list[str | None] = [None] * len(elements)
    if key is not None:
        # Taken out, since the class must not be among the features that predict it.
        classes = [each.attrib.pop(xml_parsing.expand_name(key, each), None) for each in elements]
    is_html = items.reading.format == "html"
    MarkupWalk(items.builder, options.text, options.attributes, is_html).add(elements)
    items.name_built(file, names, classes)


FORMAT = Format(
    name="xml",
    what="XML documents",
    suffixes=frozenset({".xml"}),
    options=frozenset({"text", "attributes", "record", "class_attribute"}),
    looks_like=lambda start: start.startswith("<") and not start.startswith("<?php"),
    read=read,
)
