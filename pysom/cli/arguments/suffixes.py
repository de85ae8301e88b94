"""The extension of an output's name says what is written."""

import os

TABLE = (".csv", ".tsv", ".jsonl")
PICTURE = (".png", ".svg", ".pdf")
GRAPH_FILE = (".gexf", ".graphml", ".gexf.gz", ".graphml.gz")
EXPLORER, MODEL = ".html", ".pysom"

# What a command takes, as its default ``suffixes``. A device such as /dev/stdout has no extension.
OF_TABLE = (*TABLE, ".txt", "")
OF_PAIRS = (*OF_TABLE, EXPLORER)
OF_MAP = (*TABLE, *PICTURE, EXPLORER, MODEL)
OF_GRAPH = (*OF_MAP, *GRAPH_FILE)


def suffix_of(path: str) -> str:
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] + suffix if suffix == ".gz" else suffix
