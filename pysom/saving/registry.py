"""Which objects a file may hold, and how those of old formats become today's."""

import dataclasses
import pkgutil
from collections.abc import Callable
from functools import partial
from typing import Any

from pysom.saving.saved import Saved
from pysom.saving.subjects import classify, forests, graphs, kernels, mapping, maps
from pysom.trees.forest.container import Forest
from pysom.trees.words.vectors import storable_option

VERSION = 3
_SUBJECTS = (forests, maps, graphs, kernels, classify, mapping)
_CLASSES: dict[str, str] = {tag: path for each in _SUBJECTS for tag, path in each.CLASSES.items()}
_TAGS = {path: tag for tag, path in _CLASSES.items()}


def take_apart(value: Any) -> Saved | None:
    """None unless the value is of a class that a file may hold."""
    tag = _TAGS.get(f"{type(value).__module__}:{type(value).__name__}")
    if tag is None:
        return None
    if isinstance(value, Forest):
        return Saved(tag, value.to_plain())
    if dataclasses.is_dataclass(value):
        return Saved(tag, {f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    getattr(value, "hierarchy_", None)  # a SOM finds its clusters on first use
    fitted = {name: part for name, part in vars(value).items() if _is_fitted_name(name)}
    options = value.get_params(deep=False)
    if "vectors" in options:
        options["vectors"] = storable_option(options["vectors"])
    return Saved(tag, options, fitted)


def migrate(value: Any, version: int) -> Any:
    for old in range(version, VERSION):
        value = _transform(value, partial(_lift, old))
    return value


def build(value: Any) -> Any:
    return _transform(value, _put_together)


def _lift(version: int, saved: Saved) -> Saved:
    tag = saved.tag
    for subject in _SUBJECTS:
        if step := subject.MIGRATIONS.get(version, {}).get(tag):
            step(saved)
    return saved


def _put_together(saved: Saved) -> Any:
    kind = pkgutil.resolve_name(_CLASSES[saved.tag])
    if not all(map(_is_fitted_name, saved.fitted)):
        raise ValueError(f"a {saved.tag} has unexpected attributes")
    value = Forest.from_plain(**saved.options) if kind is Forest else kind(**saved.options)
    vars(value).update(saved.fitted)
    return value


def _transform(value: Any, change: Callable[[Saved], Any]) -> Any:
    """Change every Saved within the value, the innermost first."""
    match value:
        case Saved(tag, options, fitted):
            return change(Saved(tag, _transform(options, change), _transform(fitted, change)))
        case dict():
            return {key: _transform(part, change) for key, part in value.items()}
        case list() | tuple():
            return type(value)(_transform(part, change) for part in value)
    return value


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")
