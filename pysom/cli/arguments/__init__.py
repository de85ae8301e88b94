"""The commands and their options."""

from argparse import ArgumentParser

from pysom import __version__
from pysom.cli.arguments import suffixes
from pysom.cli.arguments.graphs import add_graph_options
from pysom.cli.arguments.maps import add_clusters_option, add_map_options, add_mapping_options
from pysom.cli.arguments.reading import add_reading_options
from pysom.cli.arguments.values import fraction, positive_number, threads, whole_number

_DATA = (
    "files, folders, globs, archives, URLs or - for standard input, of rows (CSV, TSV, Parquet), "
    "texts, XML, HTML, JSON, CoNLL-U, source code or bracketed trees"
)
_TABLE = ".csv, .tsv or .jsonl (default: CSV on standard output)"
# Listed again here, so that --help need not import the library.
KERNELS = ("auto", "activation_mask", "st", "sst", "pt")


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="pysom",
        description="Classify, cluster and see documents, code, trees, tables and graphs.",
    )
    parser.add_argument("--version", action="version", version=f"pysom {__version__}")
    # For the commands that do not offer these options.
    parser.set_defaults(scheduler=None, vectors=None, scale=None, collapse=False, suffixes=None)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary.capitalize() + ".")

    train = command("train", "train a classifier and save it")
    train.add_argument("data", metavar="DATA", nargs="+", help=_DATA)
    train.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")

    predict = command("predict", "classify new data with a saved model, or place it on a saved map")
    predict.add_argument("model", metavar="MODEL")
    predict.add_argument("data", metavar="DATA", nargs="+", help="read as the training data were")
    _add_table_output(predict)
    predict.add_argument(
        "--explain", action="store_true", help="add the main reasons for each answer"
    )
    add_clusters_option(predict, "of a map (default: those that it was saved with)")

    evaluate = command("evaluate", "report accuracy for each class")
    evaluate.add_argument("train", metavar="TRAIN", help=f"{_DATA}; or a saved model")
    evaluate.add_argument("test", metavar="TEST", nargs="?", help="default: cross-validate TRAIN")
    evaluate.add_argument("--folds", type=whole_number(2), help="without TEST (default: 5)")
    evaluate.add_argument("--test-labels", metavar="FILE", help="as --labels, for TEST")
    _add_table_output(
        evaluate, "list each item's class and held-out answer, the surest disagreements first"
    )

    mapping = command(
        "map", "map and cluster documents, trees or a table's rows, with no need of classes"
    )
    mapping.add_argument("data", metavar="DATA", nargs="+", help=_DATA)
    add_mapping_options(mapping)
    add_map_options(mapping, suffixes.OF_MAP)

    check = command("check", "list how new data depart from a saved map; the status is 3 if any do")
    check.add_argument("model", metavar="MAP", help="as written by pysom map -o MAP.pysom")
    check.add_argument("data", metavar="DATA", nargs="+", help="read as the map's data were")
    _add_table_output(check)
    check.add_argument("--explain", action="store_true", help="add what was expected, in words")

    similar = command("similar", "list the pairs of near copies, the most telling first")
    _add_similar_options(similar)

    graph = command("graph", "map and cluster the vertices of a graph")
    add_graph_options(graph)
    add_map_options(graph, suffixes.OF_GRAPH)

    for each in (train, evaluate):
        _add_classifier_options(each)
    for each in (train, evaluate, mapping, similar):
        add_reading_options(each, reads_content=each is not mapping)
    for each in (predict, check):
        add_reading_options(each, reads_content=None)
    for each in (train, evaluate, mapping):
        each.add_argument("--collapse", action="store_true", help="shorten repeats and chains")
        each.add_argument(
            "--labels",
            metavar="FILE",
            help="classes: one on each line, or a name and a class on each",
        )
    for each in (train, evaluate, mapping, predict):
        each.add_argument(
            "--vectors",
            metavar="SOURCE",
            help="word vectors: a word2vec or GloVe file, or the name or folder of a "
            "sentence-embedding model; for a saved model, their new place",
        )
    for each in (train, evaluate, mapping, predict, check):
        each.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    for each in (train, evaluate, mapping, graph):
        each.add_argument("--seed", type=whole_number(0), default=0, help="default: 0")
    for each in commands.choices.values():
        each.add_argument(
            "-j", "--jobs", type=threads, metavar="N", help="threads (default: all cores)"
        )
        each.add_argument("-q", "--quiet", action="store_true", help="no progress bars or summary")
    return parser


def _add_table_output(parser: ArgumentParser, help: str = _TABLE) -> None:
    parser.set_defaults(suffixes=suffixes.OF_TABLE)
    parser.add_argument("-o", "--output", metavar="FILE", help=help)


def _add_similar_options(parser: ArgumentParser) -> None:
    parser.set_defaults(suffixes=suffixes.OF_PAIRS)
    parser.add_argument("data", metavar="DATA", nargs="+", help=_DATA)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        action="append",
        help="write the table (.csv, .tsv, .jsonl), or a page that shows each pair side by side "
        "(.html); may be repeated (default: the table, on standard output)",
    )
    parser.add_argument(
        "--max-distance",
        type=fraction,
        default=0.5,
        metavar="D",
        help="from 0 for equal items to 1 for those that share nothing (default: 0.5)",
    )


def _add_classifier_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("classifier")
    group.add_argument("--kernel", choices=KERNELS, help="default: auto")
    group.add_argument(
        "-C", type=positive_number, help="the cost of errors (default: chosen on validation)"
    )
    group.add_argument(
        "--decay", type=positive_number, help="of st, sst and pt (default: chosen likewise)"
    )
    group.add_argument("--balanced", action="store_true", help="weigh every class the same")
    group.add_argument(
        "--groups",
        metavar="NAME",
        help="the column, attribute or key, such as an author, whose items are held out together",
    )
