"""From batches to (X, y)."""

from pysom.common.classes import parse_classes
from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.trees.forest.container import Forest
from pysom.trees.forest.metadata import About
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.pipeline import Reader


def gather(
    reader: Reader, contents: Contents, omissions: Omissions, threads: int, verbose: int
) -> Forest:
    """Everything in the source. The Forest lists what was left out."""
    batches = reader.batches(contents, omissions, threads, is_one_enough=not verbose)
    forest = Forest.concatenate(progress(batches, "Reading", verbose, len))
    omissions.conclude(len(forest), reader.source, reader.what)
    forest.passed_over, forest.skipped = omissions.passed_over, omissions.skipped
    return forest


def report_absent_fields(forest: Forest) -> None:
    """A misspelt name would leave in the trees what was meant to stay out."""
    for name in forest.reading.ignore or ():
        if len(forest) and forest.reading.format != "table" and not any(forest.about(name)):
            warn_of_data(f"No item has a value of {name!r}, which was to be ignored.")


def find_classes(forest: Forest, allows_gaps: bool = False) -> Array | None:
    """Those that the items state or, if none does or is asked to, those of their folders."""
    attribute = forest.reading.class_attribute
    are_stated = attribute is not None or any(forest.about(About.CLASS))
    typed = forest.about(About.CLASS if are_stated else About.FOLDER).tolist()
    if not any(typed):
        return None
    classes = parse_classes(typed)
    if classes.dtype == object and not allows_gaps:
        lacking = [name for name, own in zip(forest.names, classes, strict=True) if own is None]
        report_unclassed(lacking[0], len(lacking), attribute, are_stated)
    return classes


def report_unclassed(first: str, count: int, class_attribute: str | None, are_stated: bool) -> None:
    """An absent attribute is usual. A line or a file without its class is more likely a slip."""
    if class_attribute is None:
        cause = (
            "has no class, but others have"
            if are_stated
            else "is in no class's sub-folder, but others are"
        )
        remedy = "give it a class or, in Python, read with classes=False"
        raise DataError(first, None, f"it {cause}; {remedy}")
    warn_of_data(
        f"No {class_attribute!r}, and so no class, was found in {plural(count, 'item')}, "
        f"such as {first}."
    )
