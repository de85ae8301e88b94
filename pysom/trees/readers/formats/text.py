"""Plain text and Markdown, as their words."""

from collections.abc import Iterator

from pysom.files import decoding
from pysom.files.contents import File
from pysom.trees.forest.container import Forest
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.options import Options

MAX_TEXT = 128 << 20


def read(file: File, options: Options, items: Items) -> Iterator[None]:
    pieces = decoding.decode([file.content(MAX_TEXT)], file.entry.location, options.text_encoding)
    items.add_forest(file, Forest.from_texts(["".join(pieces)], names=[file.entry.name]), [None])
    yield


FORMAT = Format(
    name="text",
    what="texts",
    suffixes=frozenset({".md", ".markdown"}),
    options=frozenset({"text"}),
    looks_like=lambda start: False,
    read=read,
    has_one_item_a_file=True,
)
