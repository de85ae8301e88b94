"""The one way from a source's files to batches of trees, for Python, the commands and Dask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from pysom.common.errors import DataError, plural
from pysom.common.options import one_of
from pysom.common.threads import ordered_map
from pysom.files.contents import Contents, File
from pysom.files.decoding import codec_named
from pysom.files.options import OPTIONS, Options
from pysom.trees.forest.container import Forest
from pysom.trees.forest.reading import Reading
from pysom.trees.readers import detection
from pysom.trees.readers.formats import FORMATS
from pysom.trees.readers.items import Format, Items
from pysom.trees.readers.omissions import Omissions

# A file of up to HELD_FILE bytes goes whole to a thread, in a chunk with others. A larger one is
# streamed.
HELD_FILE, CHUNK_BYTES, CHUNK_FILES = 2 << 20, 1 << 20, 256


def settle(options: Options, format: str, reads_content: bool = True) -> Reading:
    """The options as they apply to this format. Text and attributes are ``reads_content``."""
    what, settled = FORMATS[format].what, replace(options, format=format).given()
    is_all_text = format in ("table", "text")
    for name in ("text", "attributes"):
        is_wanted = settled.pop(name, reads_content or is_all_text)
        if format in OPTIONS[name].formats:
            settled[name] = is_wanted
    if is_all_text and not settled["text"]:
        raise ValueError(f"The option text cannot be off, since {what} hold nothing else.")
    for name in settled:
        if format not in OPTIONS[name].formats:
            users = ", ".join(OPTIONS[name].formats)
            raise ValueError(f"The option {name} is for {users}, but the data are {what}.")
    codec_named(options.encoding)
    return Reading(**settled)


def as_trained(trained: Reading, given: Options, contents: Contents, source: str) -> Reading:
    """A model's reading, with any ``given`` options that leave its trees comparable."""
    own = trained.format or "trees"
    format = given.format or detection.format_for_model(contents, trained, source)
    kept = {
        name: value for name, value in trained.given().items() if format in OPTIONS[name].formats
    }
    if format != own:
        kept.pop("record", None)  # the lines of a text are the rows of a table
    options = Options(**kept | given.given())
    # What was out of the trees stays out, whatever now gives the class or the name.
    if format in OPTIONS["ignore"].formats:
        others = [name for name in trained.left_out if name not in options.left_out]
        options = replace(options, ignore=(*others, *(options.ignore or ())))
    reading = settle(options, format)
    is_other = format != own and {format, own} != {"table", "text"}
    conflict = replace(trained, collapsed=False, label_size=0).conflict(reading)
    if conflict or is_other:
        conflict = conflict or f"format={own!r} against format={format!r}"
        raise ValueError(f"This cannot be changed for a saved model: {conflict}.")
    return replace(reading, column_names=trained.column_names if format == own else ())


@dataclass(frozen=True)
class Reader:
    reading: Reading
    source: str  # for messages
    on_error: str = "raise"
    needs_classes: bool = True

    def __post_init__(self) -> None:
        one_of("raise", "skip").check("on_error", self.on_error)

    @classmethod
    def choose(
        cls, options: Options, contents: Contents, source: str, on_error: str, needs_classes: bool
    ) -> "Reader":
        format = options.format or detection.find_format(contents, options, source)
        return cls(settle(options, format), source, on_error, needs_classes)

    @cached_property
    def format(self) -> Format:
        return FORMATS[self.reading.format or "trees"]

    @property
    def skips_errors(self) -> bool:
        return self.on_error == "skip"

    @property
    def what(self) -> str:
        records = self.reading.record
        return f"<{'> or <'.join(records)}> records" if records else self.format.what

    def batches(
        self, contents: Contents, omissions: Omissions, threads: int, is_one_enough: bool = False
    ) -> Iterator[Forest]:
        """In the order of the files. What is left out goes into ``omissions``.

        A caller that will join the batches says that one is enough, which can save the joining.
        """
        is_one = is_one_enough and threads == 1
        items = Items(self.reading, omissions, self.needs_classes, threads)
        for is_held, group in groupby(self._wanted(contents, omissions), lambda pair: pair[1]):
            files = (file for file, _ in group)
            if not is_held:
                for _ in self._stream(files, items):
                    yield from () if is_one else items.release()
            elif is_one:
                for chunk in _chunks(files):
                    self._read_held(chunk, items)
            else:
                for batches, left in ordered_map(self._read_apart, _chunks(files), threads):
                    omissions.absorb(left)
                    yield from batches
        yield from items.release()

    def _wanted(self, contents: Contents, omissions: Omissions) -> Iterator[tuple[File, bool]]:
        """The files to read, and whether each is whole in memory."""
        for file in contents.files(omissions.fail):
            try:
                is_wanted = detection.belongs(file, self.reading)
                is_held = is_wanted and file.load(HELD_FILE)
            except DataError as error:
                omissions.fail(error)
                continue
            if is_wanted:
                yield file, is_held
            else:
                omissions.pass_over(file.entry.name, detection.may_be_data(file))
                file.close()

    def _stream(self, files: Iterable[File], items: Items) -> Iterator[None]:
        for file in files:
            yield from self._read_file(file, self.format.read(file, items), items)
            yield

    def _read_apart(self, files: list[File]) -> tuple[list[Forest], Omissions]:
        items = Items(self.reading, Omissions(self.skips_errors), self.needs_classes)
        self._read_held(files, items)
        return list(items.release()), items.omissions

    def _read_held(self, files: list[File], items: Items) -> None:
        read, read_held = self.format.read, self.format.read_held
        readings = read_held(files, items) if read_held else (read(file, items) for file in files)
        for file, steps in zip(files, readings, strict=True):
            for _ in self._read_file(file, steps, items):
                pass

    def _read_file(self, file: File, steps: Iterator[None], items: Items) -> Iterator[None]:
        """Take the format's steps through the file, and note what is left out."""
        omissions, before, n_skipped = items.omissions, items.count, len(items.omissions.skipped)
        is_trial = (
            self.reading.format == "xml"
            and not file.entry.is_named
            and file.suffix in FORMATS["html"].suffixes
        )
        try:
            yield from steps
        except DataError as error:
            kept = items.count - before
            if is_trial and not kept:
                omissions.not_xml.append(error.copy())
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
        size += len(file.held)
        if size >= CHUNK_BYTES or len(chunk) >= CHUNK_FILES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
