"""From batches to (X, y)."""

from collections.abc import Iterable

from pysom.common.classes import parse_classes
from pysom.common.errors import DataError, plural, warn_of_data
from pysom.common.progress import progress
from pysom.common.types import Array
from pysom.files.contents import Contents
from pysom.trees.forest.container import Forest
from pysom.trees.readers.items import Batch
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.pipeline import Reader


def join_batches(batches: Iterable[Batch]) -> Batch:
    parts = list(batches)
    return Batch(
        Forest.concatenate(part.forest for part in parts),
        [name for part in parts for name in part.stated],
        [name for part in parts for name in part.folders],
    )


def gather(
    reader: Reader,
    contents: Contents,
    source: object,
    omissions: Omissions,
    threads: int,
    verbose: int,
) -> Batch:
    """Everything in the source. Its Forest lists what was left out."""
    batches = reader.batches(contents, omissions, threads, is_one_enough=not verbose)
    whole = join_batches(progress(batches, "Reading", verbose, lambda batch: len(batch.forest)))
    omissions.conclude(len(whole.forest), source, reader.what)
    whole.forest.passed_over, whole.forest.skipped = omissions.passed_over, omissions.skipped
    return whole


def find_classes(batch: Batch, reader: Reader, allows_gaps: bool = False) -> Array | None:
    """Those that the items state or, if none does or is asked to, those of their folders."""
    are_stated = reader.options.class_attribute is not None or any(batch.stated)
    typed = batch.stated if are_stated else batch.folders
    if not any(typed):
        return None
    classes = parse_classes(typed)
    if classes.dtype == object and not allows_gaps:
        lacking = [
            name for name, own in zip(batch.forest.names, classes, strict=True) if own is None
        ]
        report_unclassed(lacking[0], len(lacking), reader.options.class_attribute, are_stated)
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
