"""pysom similar"""

from argparse import Namespace
from collections import Counter

from pysom.cli.arguments import suffixes
from pysom.cli.corpus import Piece, read_documents
from pysom.cli.messages import say
from pysom.cli.tables import Columns, with_fields, write_parts
from pysom.common.errors import plural
from pysom.trees.mapping.copies import Pair, find_copies


def run(arguments: Namespace) -> None:
    piece = read_documents(arguments.data, arguments, None, needs_classes=False).whole()
    pairs = find_copies(piece.X, arguments.max_distance, n_jobs=arguments.jobs)
    say(arguments, _summary(pairs))
    if not arguments.output:
        write_parts(None, [_table(piece, pairs)])
    for path in arguments.output or []:
        if suffixes.suffix_of(path) == suffixes.EXPLORER:
            from pysom.plot.page import write_pairs

            write_pairs(path, piece.X, pairs)
        else:
            write_parts(path, [_table(piece, pairs)])
        say(arguments, f"Wrote {path}")


def _table(piece: Piece, pairs: list[Pair]) -> Columns:
    items, others = [pair.item for pair in pairs], [pair.other for pair in pairs]
    columns: Columns = {
        "name": [piece.names[at] for at in items],
        "other": [piece.names[at] for at in others],
        "distance": [pair.distance for pair in pairs],
    }
    fields = {}
    for name, values in piece.fields.items():
        fields[name], fields[f"other_{name}"] = values[items], values[others]
    return with_fields(columns, fields)


def _summary(pairs: list[Pair]) -> str:
    groups = Counter(pair.item for pair in pairs if not pair.distance)
    near = f"Found {plural(len(pairs) - groups.total(), 'pair')} of near copies"
    if not groups:
        return f"{near}."
    sizes = f"{groups.total() + len(groups):,} in all"
    return f"{near}, and {plural(len(groups), 'group')} of equal items ({sizes})."
