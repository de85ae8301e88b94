import numpy as np

from textbook.maps import positions


def somsd_pass(tree, som, codebook, visit):
    """Find each node's winner from the leaves up, calling visit(input, winner). Returns the root's."""
    encoding, places = som.encoding_, positions(som.shape_, som.topology_) + 1

    def place(node, next_unit):
        units = []
        for child in reversed(node[1]):
            units.insert(0, place(child, units[0] if units else None))
        x = np.zeros(encoding.n_features)
        if encoding.label_size:
            x[: encoding.label_size] = node[0]
        else:
            x[[*encoding.vocabulary, node[0]].index(node[0])] = 1
        for slot, unit in enumerate(
            [next(iter(units), None), next_unit] if encoding.siblings else units
        ):
            if unit is not None:
                x[encoding.n_label_features + 2 * slot :][:2] = places[unit]
        winner = (np.square(codebook - x) @ encoding.metric).argmin()
        visit(x, winner)
        return winner

    return place(tree, None)


def somsd_inputs(items, som, codebook):
    """Every node's input and winner."""
    seen = []
    for tree in items:
        somsd_pass(tree, som, codebook, lambda *pair: seen.append(pair))
    return np.array([x for x, _ in seen]), np.array([winner for _, winner in seen])
