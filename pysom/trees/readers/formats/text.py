"""Plain text and Markdown, as their words."""

from collections.abc import Iterator

from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.metadata import About
from pysom.trees.readers._builder import add_texts
from pysom.trees.readers.items import Format, Items

MAX_TEXT = 128 << 20


def read(file: File, items: Items) -> Iterator[None]:
    name, location, encoding = file.entry.name, file.entry.location, file.encoding(items.reading)

    def add(texts: dict[str, str]) -> None:
        add_texts(items.builder, [text.encode(errors="replace") for text in texts.values()])
        items.name_built(file, list(texts), {About.ORIGINAL: list(texts.values())})

    if items.reading.record is None:
        add({name: "".join(decoding.decode([file.content(MAX_TEXT)], location, encoding))})
        return
    if items.reading.record != ("line",):
        raise ValueError('The only record that plain text has is "line".')
    first = 1
    for piece in decoding.decode_blocks(file.blocks(), location, encoding):
        lines = enumerate(piece.split("\n"), first)
        add({f"{name}:{number}": line for number, line in lines if line.strip()})
        first += piece.count("\n")
        yield


FORMAT = Format(
    name="text",
    what="texts",
    suffixes=frozenset({".txt", ".md", ".markdown"}),
    read=read,
    has_one_item_a_file=True,
)
