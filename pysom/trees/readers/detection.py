"""Which format a source is in, and which of its files are in that format."""

import re
from collections import Counter, defaultdict

from pysom.common.errors import DataError, plural
from pysom.files.contents import Contents, File
from pysom.files.sources import NOT_DATA
from pysom.trees.readers.formats import FORMATS
from pysom.trees.readers.items import Format
from pysom.trees.readers.options import Options

_FORMAT_OF = {suffix: each.name for each in FORMATS.values() for suffix in each.suffixes}
_PAPER = r"(?i)(?:^|/)(?:readme|licen[cs]e|copying|changelog|thumbs\.db|desktop\.ini)"
_PAPERWORK, _SURELY_PAPERWORK = re.compile(_PAPER + "[^/]*$"), re.compile(_PAPER + r"(\.txt)?$")
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")
# To find the format, a few files are looked into for each of the commonest unknown extensions.
SUFFIXES_TRIED, FILES_TRIED = 16, 5
# Scripts come with data of every kind, so it takes many to make a corpus of code.
CODE_VOTE = 0.1
_WEAK = ("code", "table", "text")


def format_of(file: File) -> str | None:
    """By its extension or, if that says nothing, by its start."""
    if file.suffix in _FORMAT_OF and file.suffix not in (".csv", ".tsv"):
        return _FORMAT_OF[file.suffix]
    if file.suffix in NOT_DATA and not file.entry.is_named:
        return None
    start = file.start_text
    found = next((each.name for each in FORMATS.values() if each.looks_like(start)), None)
    # "Trees (parsed)" could be a class and a tree.
    is_paperwork = not file.entry.is_named and _SURELY_PAPERWORK.search(file.entry.name)
    if is_paperwork and found in ("trees", None):
        return None
    return found or _FORMAT_OF.get(file.suffix) or ("text" if file.suffix == ".txt" else None)


def count_formats(contents: Contents) -> dict[str, float]:
    """About how many files there are of each format."""
    by_suffix: defaultdict[str, list[File]] = defaultdict(list)
    for file in contents.survey():
        by_suffix[file.suffix].append(file)
    unknown = sorted(by_suffix.keys() - _FORMAT_OF.keys(), key=lambda s: (-len(by_suffix[s]), s))
    counts: defaultdict[str, float] = defaultdict(float)
    for suffix in [*sorted(by_suffix.keys() & _FORMAT_OF.keys()), *unknown[:SUFFIXES_TRIED]]:
        files = by_suffix[suffix]
        tried = files[:: -(-len(files) // FILES_TRIED)]
        for file in tried:
            if name := format_of(file):
                counts[name] += len(files) / len(tried)
    return counts


def find_format(contents: Contents, source: object) -> Format:
    """That of most files. Two formats that are about as common are an error."""
    counts = count_formats(contents)
    votes = Counter({name: n * (CODE_VOTE if name in _WEAK else 1) for name, n in counts.items()})
    match votes.most_common(2):
        case []:
            return FORMATS["trees"]
        case [(first, most), (second, next_most)] if 2 * next_most > most:
            found = " and ".join(
                f'{plural(round(counts[name]), "file")} of format "{name}"'
                for name in (first, second)
            )
            raise DataError(source, None, f"it holds {found}; set format to choose")
        case ranking:
            return FORMATS[ranking[0][0]]


def is_table(contents: Contents) -> bool:
    """Whether the source is one table of rows and columns, and not documents."""
    files = contents.survey()
    if len(files) != 1:  # the parts of one, as Spark writes them
        return {file.suffix for file in files if "/_" not in "/" + file.entry.name} == {".parquet"}
    (file,) = files
    if file.suffix in _TABLE_SUFFIXES or file.start.startswith(b"PAR1"):
        return file.suffix == ".parquet" or format_of(file) != "trees"
    return format_of(file) in (None, "text") and b"(" not in file.start.partition(b"\n")[2]


def belongs(file: File, wanted: Format, options: Options) -> bool:
    """Whether to read the file. One that the user named is always read."""
    if file.entry.is_named or file.entry.is_hidden:
        return file.entry.is_named
    if wanted.name == "text" and _PAPERWORK.search(file.entry.name):
        return False
    if file.suffix in wanted.suffixes:
        return True
    found = format_of(file)
    if found == wanted.name or (wanted.name == "xml" and found == "html"):
        return True
    if file.suffix in _FORMAT_OF or file.suffix in NOT_DATA or _PAPERWORK.search(file.entry.name):
        return False
    if wanted.name == "html":  # a page saved under its URL's name may start with any tag
        return found == "xml" and b"<html" in file.start.lower()
    if wanted.name == "code":
        return options.language is not None and found != "xml" and b"\0" not in file.start
    # A file of trees may start badly, and should then be reported with its line.
    return wanted.name == "trees" and found in (None, "text") and b"(" in file.start


def may_be_data(file: File) -> bool:
    """Whether passing it over deserves a warning."""
    if file.entry.is_hidden or file.suffix in NOT_DATA or _PAPERWORK.search(file.entry.name):
        return False
    return file.suffix not in _TABLE_SUFFIXES
