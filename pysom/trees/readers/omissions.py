"""Whatever a reading leaves out, and how the user is told."""

from collections import Counter
from dataclasses import dataclass, field

from pysom.common.errors import DataError, plural, warn_of_data
from pysom.files.streams import plain_suffix

LISTED_NAMES = 5


@dataclass
class Omissions:
    """Those of the parts of a source add up to those of the whole."""

    skips_errors: bool
    n_files_read: int = 0
    passed_over: list[str] = field(default_factory=list)
    # Those of the passed over that may well be data: a README or a hidden file is not.
    unused_data: list[str] = field(default_factory=list)
    # Why HTML files that were tried as XML were passed over.
    not_xml: list[DataError] = field(default_factory=list)
    skipped: list[DataError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fail(self, error: DataError) -> None:
        if self.skips_errors:
            self.skipped.append(error.copy())
            return
        try:
            raise error
        finally:
            del error  # or it and this frame would keep each other, and the file's bytes, alive

    def pass_over(self, name: str, may_be_data: bool) -> None:
        self.passed_over.append(name)
        if may_be_data:
            self.unused_data.append(name)

    def absorb(self, other: "Omissions") -> None:
        self.n_files_read += other.n_files_read
        self.passed_over += other.passed_over
        self.unused_data += other.unused_data
        self.not_xml += other.not_xml
        self.skipped += other.skipped
        self.notes += other.notes

    def messages(self) -> list[str]:
        messages = list(dict.fromkeys(self.notes))
        if len(messages) > 2 * LISTED_NAMES:
            more = len(messages) - LISTED_NAMES
            messages = [*messages[:LISTED_NAMES], f"There are {more:,} more such notes."]
        if self.unused_data:
            names = list(dict.fromkeys(self.unused_data + self.passed_over))
            messages.append(f"Passed over {by_type(names)}")
        if self.skipped:
            listing = "".join(f"\n  {error}" for error in self.skipped)
            messages.append(f"Skipped {plural(len(self.skipped), 'bad input')}:{listing}")
        return messages

    def conclude(self, n_items: int, source: object, what: str) -> None:
        """Warn of what was left out, and refuse a reading that left out too much."""
        # An index page among XML files is a stray. More than that is a corpus half read.
        if len(self.not_xml) > max(1, self.n_files_read // 10) and not self.skips_errors:
            first = self.not_xml[0]
            raise DataError(
                first.file,
                first.line,
                f"{first.cause}. {plural(len(self.not_xml), 'HTML file')} are not well-formed XML; "
                'read them with the format "html"',
            )
        if n_items or self.skipped:
            for message in self.messages():
                warn_of_data(message)
        if not n_items:
            hint = f"; passed over {by_type(self.passed_over)}" if self.passed_over else ""
            raise DataError(source, None, f"found no {what}{hint}")


def some_of(names: list[str]) -> str:
    return ", ".join(names[:LISTED_NAMES]) + (", ..." if len(names) > LISTED_NAMES else "")


def by_type(names: list[str]) -> str:
    counts = Counter(map(plain_suffix, names)).most_common()
    kinds = [f"{count:,} {suffix or 'without extension'}" for suffix, count in counts]
    return f"{plural(len(names), 'file')} ({some_of(kinds)}): {some_of(names)}"
