"""Edge lists and matrices in delimited text, as programs write them and spreadsheets save them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pysom.files.tables import Table, open_table
from pysom.files.tables.layout import Kind, from_rows, lay_out
from pysom.files.tables.numbers import is_number, is_word
from pysom.files.tables.rows import Rows
from pysom.files.tables.separators import SPACES
from pysom.graphs.edges import Listing
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables import list_table
from pysom.graphs.tables.choice import HEADER_WORDS, named_ends
from pysom.graphs.tables.edge_table import number_vertices
from pysom.graphs.tables.matrix import is_matrix

_DICTIONARY = re.compile(r"^([^{\n]*+)(?<=[ \t,;|])(\{(?:'.*)?\})[ \t]*$", re.MULTILINE)
_UNCOMMENTED = re.compile(r"^[^#%\n].*", re.MULTILINE)
_NOTE_AFTER_WORDS = re.compile(
    r'^([ \t]*+[^\s#%]\S*+[ \t]++\S++(?:[ \t]++[^\s#]\S*+)*+)[ \t]++#[^"\n]*+$', re.MULTILINE
)
_NOTE_AFTER_NUMBERS = re.compile(r"^([0-9][0-9.,;| \t]*+)(?<=[ \t])#(?: .*)?$", re.MULTILINE)
_KONECT = re.compile(r"%\s*+(sym|asym|bip)\s++\w")
_LEAST_RECURRING = 3  # rows, for it to mean anything that a name does not recur


def read(file: GraphFile) -> Listing:
    dictionaries = _Dictionaries(file.weight)
    table = open_table(file.content, file.path, file.options.encoding, dictionaries.to_weights)
    if isinstance(table, Table):
        return list_table(table, file.choice, file.options)
    separator = table.separator()
    rows = table.split(separator, _without_notes(table.pieces(), separator))
    if dictionaries.were_found:
        file = dictionaries.settle(file)
    if file.comments:
        rows = rows[~rows.marked()]
    konect = _KONECT.match(rows.comments[0]) if rows.comments else None
    choice = file.choice
    if konect and konect[1] == "bip":
        choice = replace(choice, bipartite=True)
    mentioned = [*(choice.ends or ()), *({choice.weight} - {"auto", None})]
    kind = Kind(HEADER_WORDS, partial(_is_header, file), optional_cells=3)
    table = lay_out(rows, kind, file.options, mentioned)
    if file.comments is None and len(table):
        _refuse_doubtful_comments(table)
    is_counted = not table.has_header and _counts_the_rest(rows)
    if is_counted:
        table = from_rows(rows[1:], [], file.options.decimal)
    listing = list_table(table, choice, file.options)
    if is_counted:
        listing.notes.append(f"line {rows.lines[0]} counts the vertices and edges")
    if table.has_header:
        listing.notes.append("it has a header")
    if konect and konect[1] == "asym":
        listing.edges.is_directed = True
    return listing


def _is_header(file: GraphFile, rows: Rows, looks_so: bool) -> bool:
    """Two words that occur nowhere else are a header, unless the graph has other such edges."""
    top, width = rows.head[0], rows.usual_width
    if len(top) < 2 or len(rows) < 2:
        return bool(named_ends(top))
    if len(rows) in (width, width + 1) and (looks_so or len(rows) > width or not is_number(top[0])):
        table = from_rows(rows[1:], [""] * (width - len(top)) + top)
        if len(top) + (width > 2) > 2 and is_matrix(table, file.choice, is_trial=True):
            return True
    if any(map(is_number, top[:2])):  # pandas' 0, 1, 2 above names
        return looks_so and all(is_word(cell) for cells in rows.head[1:] for cell in cells[:2])
    if not looks_so:
        return False
    is_again = pc.and_(*(pc.equal(rows.columns[at], top[at]) for at in (0, 1)))
    others = rows[~np.asarray(is_again)]
    if any(pc.any(pc.is_in(cells, pa.array(top[:2]))).as_py() for cells in others.columns[:2]):
        return False
    is_plain = bool(named_ends(top)) or any(map(is_number, rows.head[-1][: len(top)]))
    if is_plain or not len(others):
        return is_plain
    names, sources, targets = number_vertices(*others.columns[:2])
    if (
        len({(len(name.lstrip("#%")), name.isupper()) for name in [*top[:2], *names[:200]] if name})
        == 1
    ):
        return False  # letters, or codes of one length
    counts = np.bincount(np.concatenate([sources, targets]))
    if len(rows) < _LEAST_RECURRING or (counts[sources] + counts[targets] == 2).any():
        raise rows.error(0, "this line could be a header or an edge; set header to say which")
    rows.warn(0, "this line was taken for a header; if it is an edge, set header to False")
    return True


def _refuse_doubtful_comments(table: Table) -> None:
    """A line such as "#a b" is plainly an edge only if such names are at both ends."""

    def marked(at: int) -> pa.Array:
        cells = table.every_column[at].strings
        return pc.or_(pc.starts_with(cells, "#"), pc.starts_with(cells, "%"))

    row = pc.index(marked(0), True).as_py()
    is_matrix_row = row >= 0 and table.every_column[0].text(row) in table.names
    if row >= 0 and table.columns[1:] and not is_matrix_row and not pc.any(marked(1)).as_py():
        cause = "this line could be a comment or an edge; set comments to say whether it is one"
        raise table.origin.error(row, cause)


def _counts_the_rest(rows: Rows) -> bool:
    """Whether the first line is "n m", for n vertices and m edges, and m is no vertex."""
    if len(rows) < 6 or (top := rows.head[0])[1:] != [str(len(rows) - 1)]:
        return False
    names = number_vertices(*rows[1:].columns[:2])[0]
    return top[0] == str(len(names)) and top[1] not in names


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

    def _weight(self, line: re.Match[str]) -> str:
        value = self._value.search(line[2])
        self.had_key |= value is not None
        return line[1] + (value[1] if value else "NA")

    def settle(self, file: GraphFile) -> GraphFile:
        """The key that was asked for is now the third column."""
        if self.key != "weight" and not self.had_key:
            raise file.error(None, f"no edge has the attribute {self.key!r}")
        weight = 3 if file.weight is not None else None
        choice = replace(file.choice, weight=weight, ends=(1, 2))
        return replace(file, options=replace(file.options, header=False), choice=choice)


def _without_notes(pieces: Iterator[str], separator: str) -> Iterator[str]:
    """A comment may follow an edge."""
    note = _NOTE_AFTER_WORDS if separator == SPACES else _NOTE_AFTER_NUMBERS
    return (note.sub(r"\1", piece) if "#" in piece else piece for piece in pieces)
