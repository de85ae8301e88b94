"""The flags of the commands that read documents or rows, from the one record of options."""

import csv
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any

from pysom.cli.arguments.values import encoding_name
from pysom.files.options import OPTIONS, Options


def _listed(text: str) -> list[str]:
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))


def _tree(text: str) -> list[str | int]:
    return [int(text) if text.isdecimal() else text]


_PARSERS: dict[str, Callable[[str], Any]] = {"encoding": encoding_name, "tree": _tree}


def add_flag(group: Any, name: str, help: str = "") -> None:
    option = OPTIONS[name]
    settings: dict[str, Any] = {"help": help or option.help}
    if option.kind is bool:
        settings["action"] = BooleanOptionalAction
    elif option.kind is tuple:
        settings |= {"action": "extend", "type": _PARSERS.get(name, _listed), "metavar": "NAME"}
        settings["help"] += "; may be repeated"
    elif option.choices:
        settings |= {"choices": option.choices, "metavar": "|".join(option.choices)}
    else:
        settings |= {"type": _PARSERS.get(name, str), "metavar": "NAME"}
    group.add_argument("--" + name.replace("_", "-"), **settings)


def add_reading_options(parser: ArgumentParser, reads_content: bool | None) -> None:
    """``reads_content`` is None where a saved model always decides."""
    parser.set_defaults(reads_content=reads_content)
    summary = (
        "A saved model repeats the options that it was trained with."
        if reads_content is None
        else f"By default, text and attributes are {'' if reads_content else 'not '}read."
    )
    group = parser.add_argument_group("reading", summary)
    for name in OPTIONS:
        add_flag(group, name)
    group.add_argument(
        "--skip-bad", action="store_true", help="list malformed files or records, and go on"
    )


def given_options(arguments: Namespace) -> Options:
    return Options(**{name: getattr(arguments, name) for name in OPTIONS})
