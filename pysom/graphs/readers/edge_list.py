"""Edge lists and matrices in delimited text, as programs write them and spreadsheets save them."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from pysom.files.tables import Kind, Table, open_table
from pysom.files.tables.delimited import ONE_COLUMN, SPACES, Delimited, split
from pysom.files.tables.layout import from_rows, lay_out
from pysom.files.tables.numbers import is_number, is_word
from pysom.files.tables.rows import Rows
from pysom.graphs.edges import Listing
from pysom.graphs.readers.graph_file import GraphFile
from pysom.graphs.tables import list_table
from pysom.graphs.tables.choice import HEADER_WORDS, Choice, named_ends
from pysom.graphs.tables.edge_table import number_vertices
from pysom.graphs.tables.matrix import is_matrix

# networkx writes an edge's attributes after it, as in {'weight': 3}.
_DICTIONARY = re.compile(r"^([^{\n]*+)(?<=[ \t,;|])(\{(?:'.*)?\})[ \t]*$", re.MULTILINE)
_NOTE_AFTER_WORDS = re.compile(
    r'^([ \t]*+[^\s#%]\S*+[ \t]++\S++(?:[ \t]++[^\s#]\S*+)*+)[ \t]++#[^"\n]*+$', re.MULTILINE
)
_NOTE_AFTER_NUMBERS = re.compile(r"^([0-9][0-9.,;| \t]*+)(?<=[ \t])#(?: .*)?$", re.MULTILINE)
_KONECT = re.compile(r"%\s*+(sym|asym|bip)\s++\w")
_LEAST_RECURRING = 3  # rows, for it to mean anything that a name does not recur


def read(file: GraphFile) -> Listing:
    choice, options = file.choice, file.options
    text = open_table(file.content, file.path, options.encoding)
    if isinstance(text, Table):
        return list_table(text, choice, options)
    if any(_DICTIONARY.match(cells[0]) for cells in text.trial(ONE_COLUMN).head[:1]):
        text = Delimited([_with_plain_weights("".join(text.pieces()), file)], file.path)
        choice = replace(choice, weight=choice.weight and 3, ends=(1, 2))
        options = replace(options, header=False)
    separator = text.separator()
    note = _NOTE_AFTER_WORDS if separator == SPACES else _NOTE_AFTER_NUMBERS
    pieces = (note.sub(r"\1", piece) if "#" in piece else piece for piece in text.pieces())
    rows = split(pieces, file.path, separator)
    konect = _KONECT.match(rows[:1].head[0][0]) if len(rows) else None
    if konect and konect[1] == "bip":
        choice = replace(choice, bipartite=True)
    if file.comments:
        rows = rows[~rows.is_marked | (rows.widths == 0)]
    given = [*map(str, [*(choice.ends or ()), *({choice.weight} - {"auto", None})])]
    table = lay_out(rows, Kind(HEADER_WORDS, partial(_is_header, choice), 3, given=given), options)
    if file.comments is None and len(table):
        _refuse_doubtful_comments(rows, table)
    listing = list_table(table, choice, options)
    listing.notes += ["it has a header"] * table.has_header
    if konect and konect[1] == "asym":
        listing.edges.is_directed = True
    return listing


def _with_plain_weights(text: str, file: GraphFile) -> str:
    key = "weight" if file.weight in ("auto", None) else str(file.weight)
    if key != "weight" and f"'{key}': " not in text:
        raise file.error(None, f"no edge has the attribute {key!r}")
    value = re.compile(rf"'{re.escape(key)}': (?:np\.\w+\()?'?([^,}})']*)")
    text = text.replace("{}\n", "NA\n")
    return _DICTIONARY.sub(lambda line: line[1] + [*value.findall(line[2]), "NA"][0], text)


def _is_header(choice: Choice, rows: Rows, looks_so: bool) -> bool:
    """Words that occur nowhere else are a header, unless the graph has other such edges."""
    top, width = rows.head[0], rows.usual_width
    if len(top) < 2 or len(rows) < 2:
        return bool(named_ends(top))
    is_near_square = len(rows) == width + 1 or (
        len(rows) == width and (len(top) < width or not is_number(top[0]))
    )
    if is_near_square and width > 2:
        square = from_rows(rows[1:], [""] * (width - len(top)) + top)
        if is_matrix(square, choice, is_trial=True):
            return True
    if top[1:] == [str(len(rows) - 1)] and len(rows) > 5:  # "n m" counts the vertices and edges
        names = number_vertices(rows[1:].column(0), rows[1:].column(1))[0]
        return top[0] == str(len(names)) and top[1] not in names
    if any(map(is_number, top[:2])):  # pandas' 0, 1, 2 above names
        return looks_so and all(is_word(cell) for cells in rows.head[1:] for cell in cells[:2])
    if not looks_so and not named_ends(top):
        return False
    is_again = pc.and_(*(pc.equal(rows.column(at), top[at]) for at in (0, 1)))
    others = rows[~np.asarray(is_again)]
    if not len(others):
        return False
    names, sources, targets = number_vertices(others.column(0), others.column(1))
    if top[0] in names or top[1] in names:
        return False
    if named_ends(top) or len(top) == width > 2:  # an edge has no third word
        return True
    shapes = {(len(name.lstrip("#%")), name.isupper()) for name in [*top, *names[:200]] if name}
    if len(shapes) == 1:
        return False  # letters, or codes of one length
    counts = np.bincount(np.concatenate([sources, targets]))
    if len(rows) < _LEAST_RECURRING or (counts[sources] + counts[targets] == 2).any():
        raise rows.error(0, "this line could be a header or an edge; set header to say which")
    rows.warn(0, "this line was taken for a header; if it is an edge, set header to False")
    return True


def _refuse_doubtful_comments(rows: Rows, table: Table) -> None:
    """A line such as "#a b" is plainly an edge only if such names are at both ends."""
    marked = rows[rows.is_marked & (rows.widths > 0)]
    marked = marked[np.isin(marked.lines, np.asarray(table.origin.lines))]
    if len(marked) and not pc.any(pc.match_substring_regex(rows.column(1), "^[#%]")).as_py():
        cause = "this line could be a comment or an edge; set comments to say whether it is one"
        if marked.head[0][0] not in table.names:  # as it is in a matrix
            raise marked.error(0, cause)
