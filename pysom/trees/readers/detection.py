"""Which format a source is in, and which of its files are in that format."""

import re
from collections import Counter, defaultdict

from pysom.common.errors import DataError, plural
from pysom.files.contents import Contents, File
from pysom.files.options import OPTIONS, Options
from pysom.files.sources import NOT_DATA
from pysom.trees.forest.reading import Reading
from pysom.trees.readers.formats import FORMATS

_FORMAT_OF = {suffix: each.name for each in FORMATS.values() for suffix in each.suffixes}
# Extensions that other formats use too. Qt's translations are .ts.
_SHARED = {".txt": list(FORMATS), ".csv": ["trees"], ".tsv": ["trees"], ".ts": ["xml"]}
_BESIDE_DATA = FORMATS["table"].suffixes | {".md", ".markdown"}
_PAPERWORK = ("README", "LICENSE", "LICENCE", "COPYING", "CHANGELOG")
# To find the format, a few files are looked into for each of the commonest unknown extensions.
SUFFIXES_TRIED, FILES_TRIED = 16, 5
# Tables and notes come with data of every kind, and scripts with documents, so each counts less.
_SIDE_VOTE = 0.1


def format_of(file: File) -> str | None:
    """By its extension or, if that says nothing, by its start."""
    if file.entry.remote and file.entry.is_named:
        file.load(1)  # a web server may tell what it is
    suffix, is_named = file.suffix, file.entry.is_named
    if not is_named and (suffix in NOT_DATA or _is_paperwork(file)):
        return None
    usual = _FORMAT_OF.get(suffix)
    for name in _SHARED.get(suffix, ()) if usual else FORMATS:
        if FORMATS[name].looks_like(file.start_text):
            return name
    if suffix in ("", ".txt"):  # one such file by itself could as well be a table
        return None if is_named or file.is_binary else "text"
    return usual


def _is_paperwork(file: File) -> bool:
    if _FORMAT_OF.get(file.suffix, "text") != "text":
        return False
    name = file.entry.name.rpartition("/")[2]
    is_usual = name.startswith(_PAPERWORK) or name.partition(".")[0].upper() in _PAPERWORK
    return is_usual or (name.startswith("_") and not file.suffix)  # such as Spark's _SUCCESS


def count_formats(contents: Contents) -> Counter[str]:
    """About how many files there are of each format. Those with one extension vote together."""
    by_suffix: defaultdict[str, list[File]] = defaultdict(list)
    for file in contents.survey():
        if file.entry.is_named or not _is_paperwork(file):
            by_suffix[file.suffix].append(file)
    unknown = sorted(by_suffix.keys() - _FORMAT_OF.keys(), key=lambda s: (-len(by_suffix[s]), s))
    counts: Counter[str] = Counter()
    for suffix in [*sorted(by_suffix.keys() & _FORMAT_OF.keys()), *unknown[:SUFFIXES_TRIED]]:
        files = by_suffix[suffix]
        found = [format_of(file) for file in files[:: -(-len(files) // FILES_TRIED)]]
        if name := max(found, key=lambda name: (found.count(name), name not in (None, "text"))):
            counts[name] += len(files)
    return counts


def find_format(contents: Contents, options: Options, source: str) -> str:
    """That of most files, among those that can use the options. A close second is an error."""
    if options.language:
        return "code"
    asked = [OPTIONS[name] for name in options.given() if OPTIONS[name].kind is not bool]
    able = [name for name in FORMATS if all(name in option.formats for option in asked)]
    counts = count_formats(contents)
    names = [name for name in counts if name in able] or counts
    aside = {"table", "text", "code"} if {*names} - {"table", "text", "code"} else {"table", "text"}
    votes = Counter({name: counts[name] * (_SIDE_VOTE if name in aside else 1) for name in names})
    match votes.most_common(2):
        case []:
            suffixes = {file.suffix for file in contents.survey()}
            is_text = suffixes <= {".txt"} or options.record == ("line",)
            likely = ["text"] * (is_text and options.header is None) + ["trees", "table"]
            return next((name for name in likely if name in able), "trees")
        case [(first, most), (second, next_most)] if 2 * next_most > most:
            both = [
                f'{plural(counts[name], "file")} of format "{name}"' for name in (first, second)
            ]
            raise DataError(source, None, f"it holds {' and '.join(both)}; set format to choose")
        case ranking:
            return ranking[0][0]


def format_for_model(contents: Contents, reading: Reading, source: str) -> str:
    """The model's own, but that texts and rows of text can stand in for each other."""
    found, trained = count_formats(contents), reading.format or "trees"
    if not found and reading.header and len(reading.column_names) == 1:
        column = reading.column_names[0].casefold()
        files = [(each.suffix, each.start_text.partition("\n")[0]) for each in contents.survey()]
        if all(suffix == ".txt" and not _is_heading(column, top) for suffix, top in files):
            return "text"
    # Well-formed pages are both XML and HTML.
    if trained in found or (trained in ("xml", "html") and found.keys() & {"xml", "html"}):
        return trained
    suffixes = {file.suffix for file in contents.survey()} - {".txt"}
    for name, _ in found.most_common(1):
        if {name, trained} == {"table", "text"}:
            return name
        if suffixes & FORMATS[name].suffixes:
            cause = f"it holds {FORMATS[name].what}, but the model is for {FORMATS[trained].what}"
            raise DataError(source, None, cause)
    return trained


def _is_heading(column: str, line: str) -> bool:
    return column in (cell.strip('" ') for cell in re.split("[,;|\t]", line.casefold()))


def is_table(contents: Contents) -> bool:
    """Whether the source is one table of rows and columns, and not documents."""
    files = contents.survey()
    if len(files) != 1:  # the parts of one, as Spark writes them
        return {file.suffix for file in files if "/_" not in "/" + file.entry.name} == {".parquet"}
    found = format_of(files[0])
    return found == "table" or (found is None and b"(" not in files[0].start.partition(b"\n")[2])


def belongs(file: File, options: Options) -> bool:
    """Whether to read the file. One that the user named is always read."""
    if file.entry.is_named or file.entry.is_hidden:
        return file.entry.is_named
    wanted = options.format
    if _FORMAT_OF.get(file.suffix) == wanted:
        return wanted != "text" or not _is_paperwork(file)
    found = format_of(file)
    if found == wanted or (wanted == "xml" and found == "html"):
        return True
    if not may_be_data(file) or _FORMAT_OF.get(file.suffix, "text") != "text" or file.is_binary:
        return False
    if wanted == "html":  # a page saved under its URL's name may start with any tag
        return found == "xml" and b"<html" in file.start.lower()
    if wanted == "code":
        return options.language is not None and found != "xml"
    if wanted == "trees":  # a file of trees may start badly, and is then reported with its line
        return found in (None, "text") and b"(" in file.start
    return wanted == "text" and not file.suffix


def may_be_data(file: File) -> bool:
    """Whether passing it over deserves a warning. Labels and notes often lie among documents."""
    is_aside = file.suffix in NOT_DATA or file.suffix in _BESIDE_DATA or _is_paperwork(file)
    return not (file.entry.is_hidden or is_aside)
