"""The paths of a JSON value, by plain recursion."""

from collections import Counter

TYPES = {dict: "OBJECT", list: "ARRAY", str: "STRING", bool: "BOOLEAN", type(None): "NULL"}


def typed_paths(value, path=()):
    """For each path, a tuple of keys, None for an element, and [type]: its count in each parent."""
    found = {}

    def visit(value, path):
        typed = (*path, (TYPES.get(type(value), "NUMBER"),))
        found.setdefault(typed, []).append(1)
        parts = [*value.items()] if isinstance(value, dict) else []
        parts += [(None, each) for each in value] if isinstance(value, list) else []
        for step, count in Counter(step for step, _ in parts).items():
            found.setdefault((*typed, step), []).append(count)
        for step, inner in parts:
            visit(inner, (*typed, step))

    visit(value, path)
    return found
