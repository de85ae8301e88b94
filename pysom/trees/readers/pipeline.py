"""The one way from a source's files to batches of trees, for Python, the commands and Dask."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from pysom.common.errors import DataError, plural
from pysom.common.options import one_of
from pysom.common.threads import ordered_map
from pysom.files.contents import Contents, File
from pysom.trees.forest.reading import Reading
from pysom.trees.readers import detection
from pysom.trees.readers.formats import FORMATS
from pysom.trees.readers.items import AmbiguityError, Batch, Format, Items
from pysom.trees.readers.omissions import Omissions
from pysom.trees.readers.options import Options

# A file of up to HELD_FILE bytes goes whole to a thread, in a chunk with others. A larger one is
# streamed.
HELD_FILE, CHUNK_BYTES, CHUNK_FILES = 2 << 20, 1 << 20, 256


@dataclass(frozen=True)
class Reader:
    format_name: str
    options: Options

    def __post_init__(self) -> None:
        for name in ("record", "class_attribute", "tree", "class_pattern", "language"):
            if getattr(self.options, name) is not None and name not in self.format.options:
                users = [each.name for each in FORMATS.values() if name in each.options]
                raise ValueError(
                    f"The option {name} is for {', '.join(users)}, but the data are "
                    f"{self.format.what}."
                )

    @classmethod
    def choose(cls, format: str, options: Options, contents: Contents, source: object) -> "Reader":
        one_of("auto", *FORMATS).check("format", format)
        if format == "auto":
            format = "code" if options.language else detection.find_format(contents, source).name
        return cls(format, options).settled(contents)

    @classmethod
    def like(
        cls, reading: Reading, options: Options, contents: Contents, source: object
    ) -> "Reader":
        """One that reads as a model's training data were read."""
        wanted, found = FORMATS[reading.format or "trees"], detection.count_formats(contents)
        # Well-formed pages are both XML and HTML.
        fitting = {"xml", "html"} if wanted.name in ("xml", "html") else {wanted.name}
        if found and fitting.isdisjoint(found):
            what = FORMATS[max(found, key=found.__getitem__)].what
            raise DataError(source, None, f"it holds {what}, but the model is for {wanted.what}")
        kept = {name: getattr(reading, name) for name in wanted.options if hasattr(reading, name)}
        reader = cls(wanted.name, replace(options, **kept))
        with suppress(AmbiguityError):  # then the default holds, as it did in training
            return reader.settled(contents)
        return reader

    def settled(self, contents: Contents) -> "Reader":
        settle = self.format.settle
        return replace(self, options=settle(contents.survey(), self.options)) if settle else self

    @property
    def format(self) -> Format:
        return FORMATS[self.format_name]

    @property
    def reading(self) -> Reading:
        options, used = self.options, self.format.options
        return Reading(
            self.format_name,
            text=bool(options.text) and "text" in used,
            attributes=bool(options.attributes) and "attributes" in used,
            record=options.records,
            class_attribute=options.class_attribute,
        )

    @property
    def what(self) -> str:
        records = self.options.records
        return f"<{'> or <'.join(records)}> records" if records else self.format.what

    def batches(
        self, contents: Contents, omissions: Omissions, threads: int, is_one_enough: bool = False
    ) -> Iterator[Batch]:
        """In the order of the files. What is left out goes into ``omissions``.

        A caller that will join the batches says that one is enough, which can save the joining.
        """
        wanted = self._wanted(contents, omissions)
        if threads == 1 and is_one_enough:
            yield from self._read_together((file for file, _ in wanted), omissions)
            return
        for is_held, group in groupby(wanted, lambda pair: pair[1]):
            files = (file for file, _ in group)
            if is_held:
                for batches, left in ordered_map(self._read_chunk, _chunks(files), threads):
                    omissions.absorb(left)
                    yield from batches
            else:
                items = Items(self.reading, omissions, threads)
                for file in files:
                    for _ in self._read_file(file, items):
                        yield from items.release()
                    yield from items.release()

    def _wanted(self, contents: Contents, omissions: Omissions) -> Iterator[tuple[File, bool]]:
        """The files to read, and whether each is whole in memory."""
        wanted = self.format
        for file in contents.files(omissions.fail):
            try:
                is_wanted = detection.belongs(file, wanted, self.options)
                is_held = is_wanted and file.load(HELD_FILE)
            except DataError as error:
                omissions.fail(error)
                continue
            if is_wanted:
                yield file, is_held
            else:
                omissions.pass_over(file.entry.name, detection.may_be_data(file))
                file.close()

    def _read_chunk(self, files: list[File]) -> tuple[list[Batch], Omissions]:
        omissions = Omissions(self.options.skips_errors)
        return self._read_together(files, omissions), omissions

    def _read_together(self, files: Iterable[File], omissions: Omissions) -> list[Batch]:
        items = Items(self.reading, omissions)
        for file in files:
            for _ in self._read_file(file, items):
                pass
        return list(items.release())

    def _read_file(self, file: File, items: Items) -> Iterator[None]:
        omissions, before, n_skipped = items.omissions, items.count, len(items.omissions.skipped)
        is_trial = (
            self.format_name == "xml"
            and not file.entry.is_named
            and file.suffix in FORMATS["html"].suffixes
        )
        try:
            yield from self.format.read(file, self.options, items)
        except DataError as error:
            kept = items.count - before
            if is_trial and not kept:
                omissions.not_xml.append(error)
                omissions.pass_over(file.entry.name, may_be_data=True)
                return
            if kept and omissions.skips_errors:
                cause = f"{error.cause} (the {plural(kept, 'record')} before this were kept)"
                error = DataError(error.file, error.line, cause)
            omissions.fail(error)
            return
        finally:
            file.close()
        if items.count > before:
            omissions.n_files_read += 1
        elif len(omissions.skipped) == n_skipped:
            omissions.pass_over(file.entry.name, may_be_data=True)


def _chunks(files: Iterable[File]) -> Iterator[list[File]]:
    chunk, size = [], 0
    for file in files:
        chunk.append(file)
        size += file.n_held
        if size >= CHUNK_BYTES or len(chunk) >= CHUNK_FILES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
