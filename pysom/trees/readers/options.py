"""What the caller asked of a reading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pysom.common.options import FLAG, NONE, TEXT, Rule, check_options, one_of, whole
from pysom.files.decoding import codec_named

LANGUAGES = ("python", "c", "cpp", "java", "javascript", "go", "rust")
TreeChoice = str | int | Sequence[str | int] | None


def _one_or_several(rule: Rule, allowed: str) -> Rule:
    def accepts(value: object) -> bool:
        return isinstance(value, list | tuple) and bool(value) and all(map(rule.accepts, value))

    return NONE | rule | Rule(allowed, accepts)


_RULES = {
    "text": FLAG,
    "attributes": FLAG,
    "record": _one_or_several(TEXT, "a list of them"),
    "class_attribute": NONE | TEXT,
    "name_attribute": NONE | TEXT,
    "ignore": NONE | Rule("a list of names", lambda value: isinstance(value, list | tuple)),
    "tree": _one_or_several(TEXT | whole(0, 1_000_000), "a list of them"),
    "class_pattern": NONE | TEXT,
    "encoding": NONE | TEXT,
    "language": NONE | one_of(*LANGUAGES),
    "classes": FLAG,
    "on_error": one_of("raise", "skip"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of :func:`pysom.read` that formats look at."""

    text: bool = False
    attributes: bool = False
    record: str | Sequence[str] | None = None
    class_attribute: str | None = None
    name_attribute: str | None = None
    ignore: Sequence[str] | None = None
    tree: TreeChoice = None
    class_pattern: str | None = None
    encoding: str | None = None
    language: str | None = None
    on_error: str = "raise"
    classes: bool = True  # whether they are needed
    files_are_items: bool = False  # found from the files: even a JSON array is one item

    def __post_init__(self) -> None:
        check_options(_RULES, vars(self))
        codec_named(self.text_encoding)

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Options":
        """Those of a reading function's arguments that are options."""
        return cls(**{name: arguments[name] for name in _RULES if name in arguments})

    @property
    def records(self) -> tuple[str, ...] | None:
        if self.record is None:
            return None
        return (self.record,) if isinstance(self.record, str) else tuple(sorted(set(self.record)))

    @property
    def text_encoding(self) -> str:
        return self.encoding or "utf-8"

    @property
    def skips_errors(self) -> bool:
        return self.on_error == "skip"
