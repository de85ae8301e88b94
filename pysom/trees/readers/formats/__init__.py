"""The formats. Each is a module with a FORMAT, whose only job is to turn bytes into items."""

from pysom.trees.readers.formats import brackets, code, conllu, html, json, table, text, xml
from pysom.trees.readers.items import Format

# Where a file's extension says nothing, the first that its start looks like is taken.
FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (html, xml, conllu, json, brackets, code, table, text)
}
