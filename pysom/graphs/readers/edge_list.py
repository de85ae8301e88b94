"""Edge lists and matrices in delimited text, as programs write them and spreadsheets save them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pysom.files.tables import Table, headers, open_table, skip_titles
from pysom.files.tables.numbers import is_number, is_word
from pysom.files.tables.rows import Rows
from pysom.files.tables.separators import SPACES
from pysom.files.tables.table import from_rows
from pysom.graphs.edges import Listing
from pysom.graphs.readers.edge_header import find_header, is_commented_header
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables import list_table
from pysom.graphs.tables.edge_table import list_edges
from pysom.graphs.tables.matrix import is_matrix, list_matrix

_DICTIONARY = re.compile(r"(?<=[ \t,;|])\{(?:'.*)?\}[ \t]*$", re.MULTILINE)
_UNCOMMENTED = re.compile(r"^[^#%\n].*", re.MULTILINE)
_NOTE_AFTER_WORDS = re.compile(r'^([ \t]*[^\s#%]\S*[ \t]+\S[^\n]*?)[ \t]#[^"\n]*$', re.MULTILINE)
_NOTE_AFTER_NUMBERS = re.compile(r"^([0-9][0-9.,;| \t]*)[ \t]#(?: .*)?$", re.MULTILINE)
_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+\w+")


def read(file: GraphFile) -> Listing:
    dictionaries = _Dictionaries(file.weight)
    content = open_table(file.blocks, file.path, file.encoding, dictionaries.to_weights)
    if isinstance(content, Table):
        return list_table(content, file.choice)
    separator = content.separator()
    rows = content.split(separator, _without_notes(content.pieces(), separator))
    rows = _without_comments(rows, file)
    if dictionaries.were_found:
        file = dictionaries.settle(file)
    if not len(rows):
        return list_edges(from_rows(rows, None), file.choice)
    if (table := _as_square(rows, file)) is not None and is_matrix(table, file.choice):
        return list_matrix(table, file.choice)

    header, below, notes = find_header(rows, content, file)
    _check_widths(below, header)
    table = from_rows(below, header, file.decimal)
    if file.choice.is_matrix or (
        len(table.columns) != len(table) and is_matrix(table, file.choice)
    ):
        return list_matrix(table, file.choice)
    konect = _KONECT.match(content.comments[0][1]) if content.comments else None
    kind = konect[1] if konect else None
    listing = list_edges(table, file.choice, is_two_mode=kind == "bip")
    listing.edges.is_directed = kind == "asym"
    listing.notes += notes
    return listing


class _Dictionaries:
    """networkx writes an edge's attributes after it, as in {'weight': 3}."""

    def __init__(self, weight: str | int | None) -> None:
        self.key = weight if isinstance(weight, str) and weight != "auto" else "weight"
        self._value = re.compile(rf"'{re.escape(self.key)}': (?:np\.\w+\()?'?([^,}})']*)")
        self.were_found: bool | None = None  # on the first line that is not a comment
        self.had_key = False

    def to_weights(self, text: str) -> str:
        if self.were_found is None and (first := _UNCOMMENTED.search(text)):
            self.were_found = bool(_DICTIONARY.search(first[0]))
        if not self.were_found:
            return text
        return _DICTIONARY.sub(self._weight, text.replace("{}\n", "NA\n"))

    def _weight(self, dictionary: re.Match[str]) -> str:
        value = self._value.search(dictionary[0])
        self.had_key |= value is not None
        return value[1] if value else "NA"

    def settle(self, file: GraphFile) -> GraphFile:
        """The key that was asked for is now the third column."""
        if self.key != "weight" and not self.had_key:
            raise file.error(None, f"no edge has the attribute {self.key!r}")
        weight = 3 if file.weight is not None else None
        return replace(file, header=False, choice=replace(file.choice, weight=weight, ends=(1, 2)))


def _without_notes(pieces: Iterator[str], separator: str) -> Iterator[str]:
    """A comment may follow an edge."""
    note = _NOTE_AFTER_WORDS if separator == SPACES else _NOTE_AFTER_NUMBERS
    return (note.sub(r"\1", piece) if "#" in piece else piece for piece in pieces)


def _without_comments(rows: Rows, file: GraphFile) -> Rows:
    """A line such as "#a b" may be a comment, a header, or an edge of the vertex #a."""
    is_marked = rows.marked()
    if file.comments is False or not is_marked.any():
        return rows
    if file.comments or len(rows.columns) < 2:
        return rows[~is_marked]
    plain = rows[~is_marked]
    most = max([2, *plain.widths[:1000]]) if len(plain) else len(rows.columns)
    could_be_edge = is_marked & rows.filled(1) & (rows.widths <= most)
    if not len(plain) or plain.marked(1).any() or (could_be_edge & rows.marked(1)).any():
        return rows[~is_marked | could_be_edge]  # hashtags
    n_above = int(is_marked.argmin())
    could_be_edge[:n_above] = False
    are_numbered = all(is_number(cells[0]) for cells in plain.head[1:] or plain.head)
    if could_be_edge.any() and not are_numbered:
        cause = "this line could be a comment or an edge; set comments to say whether it is one"
        raise rows.error(int(could_be_edge.argmax()), cause)
    if n_above and is_commented_header(rows[n_above - 1 : n_above].head[0], plain, file):
        is_marked[n_above - 1] = False
    elif n_above and not are_numbered and rows.widths[n_above - 1] == most:
        file.warn(
            rows.lines[n_above - 1],
            "this line was taken for a comment; if it is an edge, set comments to False",
        )
    return rows[~is_marked]


def _check_widths(rows: Rows, header: list[str]) -> None:
    """The weight may be left out. More columns than that must be there on every line."""
    if (is_lone := rows.widths < 2).any():
        cause = "an edge needs two vertices, separated as on the other lines"
        raise rows.error(int(is_lone.argmax()), cause)
    filled = [len(cells) for cells in rows.head]
    usual = headers.usual_width(filled[::-1])
    if header or usual <= 3:
        rows.check_width(2, len(header) or 3)
    else:
        rows.check_width(
            usual, max(usual, headers.usual_width(rows.widths[: len(filled)].tolist()))
        )


def _as_square(rows: Rows, file: GraphFile) -> Table | None:
    """The rows with the header that a matrix would have, if they have nearly its shape."""
    width = int(rows.widths[-1])
    if file.choice.is_matrix is False or len(rows) > width + 1 + headers.MOST_TITLES:
        return None
    n_titles = 0 if file.header is False else headers.count_titles(rows)
    top, n_rows = rows.head[n_titles], len(rows) - n_titles
    if abs(n_rows - width) > 1 or (rows.widths[n_titles + 1 :] != width).any():
        return None
    is_short = rows.widths[n_titles] == width - 1
    has_header = is_short or n_rows > width or not top[0] or any(map(is_word, top[1:]))
    has_header |= n_rows == width and is_word(top[0])
    if file.header is not None:
        has_header = file.header
    if n_titles and not is_matrix(
        _square(rows[n_titles:], has_header, is_short, file), file.choice
    ):
        return None
    return _square(skip_titles(rows, n_titles), has_header, is_short, file)


def _square(rows: Rows, has_header: bool, is_short: bool, file: GraphFile) -> Table:
    if not has_header:
        return from_rows(rows, None, file.decimal)
    header = ["", *rows.head[0]] if is_short else rows.head[0]
    return from_rows(rows[1:], header, file.decimal)
