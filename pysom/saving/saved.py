"""An object as a model file holds it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias


@dataclass
class Saved:
    """``tag`` names the kind of object for good, whatever its class is called or where it lives."""

    tag: str
    options: dict[str, Any]  # the constructor's arguments; all of a dataclass
    fitted: dict[str, Any] = field(default_factory=dict)  # an estimator's attributes


# For each old format version and tag, what changes such an object into the next version's.
# The objects inside it are still Saved, and have been migrated already.
Migrations: TypeAlias = dict[int, dict[str, Callable[[Saved], None]]]


def retag(tag: str) -> Callable[[Saved], None]:
    """The migration that hands an object to another class."""

    def migrate(saved: Saved) -> None:
        saved.tag = tag

    return migrate
