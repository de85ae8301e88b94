"""pysom check"""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from pysom.cli.corpus import Piece, stream
from pysom.cli.corpus.sources import title_of
from pysom.cli.messages import say
from pysom.cli.predict import load_model
from pysom.cli.tables import Columns, with_fields, write_parts
from pysom.common.errors import plural
from pysom.maps.member_map import MemberMap

HAS_CHANGES = 3  # the exit status; 1 and 2 are errors
MOST_LISTED = 5


@dataclass
class Tally:
    n_items: int = 0
    n_changed: int = 0
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)


def run(arguments: Namespace) -> int:
    som = load_model(arguments.model, arguments)
    work, total = partial(_check, som, title_of(arguments.data), arguments.explain), Tally()
    write_parts(arguments.output, _tallied(stream(work, som, arguments), total))
    say(arguments, *_summary(total))
    return HAS_CHANGES if total.n_changed else 0


def _check(som: MemberMap, title: str, explains: bool, piece: Piece) -> tuple[Columns, Tally]:
    """A change to a whole column is one row, under the table's name."""
    changes = som.changes(piece.X)
    of_table = [(None, each) for own in changes[:1] for each in own if each.is_of_table]
    of_items = [
        (at, each) for at, own in enumerate(changes) for each in own if not each.is_of_table
    ]
    rows = [*of_table, *of_items]
    columns: Columns = {
        "name": [title if at is None else piece.names[at] for at, _ in rows],
        "change": [each.change for _, each in rows],
        "path": [each.path for _, each in rows],
    }
    if explains:
        columns["reason"] = [each.reason for _, each in rows]
    fields = {
        name: [None if at is None else values[at] for at, _ in rows]
        for name, values in piece.fields.items()
    }
    counts = Counter((each.change, each.path) for own in changes for each in own)
    return with_fields(columns, fields), Tally(len(changes), sum(map(bool, changes)), counts)


def _tallied(results: Iterable[tuple[Columns, Tally]], total: Tally) -> Iterator[Columns]:
    for columns, tally in results:
        total.n_items += tally.n_items
        total.n_changed += tally.n_changed
        total.changes.update(tally.changes)
        yield columns


def _summary(total: Tally) -> Iterator[str]:
    verdict = f"{total.n_changed:,} changed" if total.n_changed else "no change"
    yield f"Checked {plural(total.n_items, 'item')}: {verdict}."
    # With few rows, the table says it all.
    if total.changes.total() > 2 * MOST_LISTED:
        for (change, path), count in total.changes.most_common(MOST_LISTED):
            yield f"  {plural(count, 'item')}: {change} {path}".rstrip()
