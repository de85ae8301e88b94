"""Making trees hold the same columns, attributes or keys as a model's training data did."""

import numpy as np

from pysom import _core
from pysom.common.types import Array
from pysom.trees.forest.reading import PLAIN_FORMATS, Reading


def roots_of(core: _core.Forest) -> Array:
    arrays = core.arrays()
    roots: Array = arrays["item_nodes"][arrays["item_offsets"][1:] - 1]
    return roots


def select_fields(core: _core.Forest, own: Reading, wanted: Reading) -> _core.Forest | None:
    """Rows with the wanted columns in their order; None if the trees are right as they are."""
    for name in wanted.left_out if own.format == wanted.format != "table" else ():
        if name not in own.left_out and _holds(core, name, own.format == "json"):
            raise ValueError(
                f"The trees were read differently: some hold {name!r}, which was left out of the "
                "others. Read them with the same class_attribute, name_attribute and ignore."
            )
    have, names = own.column_names or ("",), wanted.column_names or ("",)
    are_plain = own.format in PLAIN_FORMATS and wanted.format in PLAIN_FORMATS
    if not are_plain or have == names or len(have) == len(names) == 1:
        return None
    positions = {name.casefold(): at for at, name in enumerate(have)}
    if own.collapsed or any(name.casefold() not in positions for name in names):
        sides = [", ".join(side) or "plain text" for side in (names, have)]
        raise ValueError(
            f"The training data had {sides[0]}, but these items have {sides[1]}. "
            "Choose what to read with the option columns."
        )
    arrays, is_word = core.arrays(), core.text_labels()
    firsts = arrays["child_offsets"][roots_of(core)]
    cells = [arrays["child_ids"][firsts + positions[name.casefold()]] for name in names]
    texts = [core.texts(nodes, is_word, np.zeros_like(is_word)) for nodes in cells]
    return _core.Forest.from_cells(names, texts)


def _holds(core: _core.Forest, name: str, is_key: bool) -> bool:
    """Whether any root has this attribute or key. Dots in a key may lead into inner objects."""
    arrays = core.arrays()
    labels = np.array([label.removesuffix("[]") for label in core.labels()], object)
    labels[core.text_labels()] = None
    degrees = np.diff(arrays["child_offsets"])
    for path in ([name], name.split(".")) if is_key else ([f"@{name}"], [f"@{name.lower()}"]):
        nodes = roots_of(core)
        for step in path:
            is_parent = np.bincount(nodes, minlength=len(degrees)) > 0
            children = arrays["child_ids"][np.repeat(is_parent, degrees)]
            nodes = children[(labels == step)[arrays["node_labels"][children]]]
        if len(nodes):
            return True
    return False
