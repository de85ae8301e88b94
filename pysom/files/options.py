"""The one record of how files are to be read.

Each field is an argument of ``pysom.read`` and of its twin for Dask, a flag of the commands, and a
thing that a saved model repeats. It imports nothing heavy, since ``pysom --help`` needs it.
"""
# ruff: noqa: RUF009  (_option makes a field)

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

FORMATS = ("xml", "html", "json", "conllu", "code", "trees", "table", "text")
LANGUAGES = (
    *("python", "c", "cpp", "csharp", "java", "javascript"),
    *("typescript", "tsx", "go", "rust", "ruby", "php"),
)
_WITH_FIELDS = "xml html json conllu table"

Names = tuple[str, ...] | None
Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    kind: type  # bool, str, or tuple for one or several names
    formats: list[str]  # those that use it
    help: str
    choices: tuple[str, ...]

    @property
    def allowed(self) -> str:
        kinds = {bool: "True or False", str: "a string", tuple: "a name or a list of them"}
        return " or ".join(f'"{choice}"' for choice in self.choices) or kinds[self.kind]

    def accepts(self, value: Any) -> bool:
        if self.kind is bool:
            return isinstance(value, bool) or getattr(value, "dtype", None) == "bool"
        if self.kind is str:
            return isinstance(value, str) and (not self.choices or value in self.choices)
        return all(isinstance(one, str) or _is_position(one) for one in value)


def _is_position(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) <= 10**6


def _option(kind: type, formats: str, help: str, choices: tuple[str, ...] = ()) -> Any:
    option = Option(kind, formats.split() or list(FORMATS), help, choices)
    return field(default=None, metadata={"option": option})


@dataclass(frozen=True, kw_only=True)
class Options:
    """None means that an option was not given."""

    format: str | None = _option(str, "", "by default, that of most of the files", FORMATS)
    text: bool | None = _option(
        bool,
        "xml html json conllu code table text",
        "read the words: in JSON the values, in code the names and literals",
    )
    attributes: bool | None = _option(
        bool, "xml html conllu", "read the attributes of XML and HTML, and the features of CoNLL-U"
    )
    record: Names = _option(
        tuple,
        "xml html json code text",
        'make a tree of each outermost such tag, JSON key or syntax node, or each "line" of text',
    )
    class_attribute: str | None = _option(
        str, _WITH_FIELDS, "the column, attribute, JSON key or CoNLL-U comment that holds the class"
    )
    name_attribute: str | None = _option(str, _WITH_FIELDS, "the one that names the item")
    ignore: Names = _option(tuple, _WITH_FIELDS, "others to keep beside the tree, and not in it")
    columns: Names = _option(
        tuple, "table", "the only columns to read; without a header, names for all"
    )
    header: bool | None = _option(bool, "table", "whether the first row names the columns")
    decimal: str | None = _option(str, "table", "a table's decimal mark", (".", ","))
    tree: tuple[str | int, ...] | None = _option(
        tuple, "trees", "the only trees and vectors of a line to read: a name, or a position from 0"
    )
    class_pattern: str | None = _option(
        str, "trees", "a regular expression for the one of a line's labels that is its class"
    )
    encoding: str | None = _option(
        str, "", "of any file without a byte-order mark; by default the declared one, or UTF-8"
    )
    language: str | None = _option(str, "code", "of code; by default, by extension", LANGUAGES)

    def __post_init__(self) -> None:
        for name, given in self.given().items():
            option, value = OPTIONS[name], given
            if option.kind is tuple:
                is_one = isinstance(given, str) or not hasattr(given, "__iter__")
                value = (given,) if is_one else tuple(given)
            elif name.endswith("_attribute") and _is_position(given):
                value = str(given)  # a column's number
            if not option.accepts(value) or (value == () and name != "ignore"):
                raise ValueError(f"{name} must be {option.allowed}; got {given!r}.")
            if option.kind is tuple:  # in one spelling, so that equal options compare equal
                names = (int(n) if name == "tree" and _is_position(n) else str(n) for n in value)
                distinct = dict.fromkeys(names)
                value = tuple(sorted(distinct) if name == "record" else distinct) or None
            object.__setattr__(self, name, bool(value) if option.kind is bool else value)

    def given(self) -> dict[str, Any]:
        return {name: value for name in OPTIONS if (value := getattr(self, name)) is not None}

    @property
    def left_out(self) -> tuple[str, ...]:
        """The columns, attributes or keys that stay out of the trees."""
        names = self.class_attribute, self.name_attribute, *(self.ignore or ())
        return tuple(dict.fromkeys(name for name in names if name is not None))


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}


def takes_options(function: Function) -> Function:
    """Spell out a function's ``**options`` for ``help``, and describe them in its docstring."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    names = [name for name in OPTIONS if name not in signature.parameters]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names
    ]
    vars(function)["__signature__"] = signature.replace(parameters=own + added)
    entries = [f"{name} : {OPTIONS[name].allowed}\n    {OPTIONS[name].help}\n" for name in names]
    heading = "\nReturns\n"
    function.__doc__ = (inspect.getdoc(function) or "").replace(heading, "".join(entries) + heading)
    return function
