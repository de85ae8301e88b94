import numpy as np


def positions(shape, topology="rectangular"):
    rows, columns = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
    if topology == "hexagonal":
        return np.column_stack([columns + rows % 2 / 2, rows * 0.75**0.5])
    return np.column_stack([columns, rows]).astype(float)


def squared_distances(a, b):
    return np.square(a[:, None] - b).sum(axis=2)


def neighbourhood(places, radius):
    return np.exp(-squared_distances(places, places) / (2 * radius**2))


def errors(squared, weights, places, radius):
    """Winners, quantization error, topographic error and energy, from (items, units)."""
    first, second = np.argsort(squared, axis=1, kind="stable")[:, :2].T
    is_apart = np.linalg.norm(places[first] - places[second], axis=1) > 1.5
    energies = (neighbourhood(places, radius)[first] * squared).sum(axis=1)
    parts = np.sqrt(squared.min(axis=1)), is_apart, energies
    return first, *(np.average(part, weights=weights) for part in parts)


def batch_som(X, weights, codebook, places, radii):
    for radius in radii:
        reach = (
            neighbourhood(places, radius)[:, squared_distances(X, codebook).argmin(axis=1)]
            * weights
        )
        codebook = reach @ X / reach.sum(axis=1, keepdims=True)
    return codebook


def kernel_distances(K, gamma):
    return K.diagonal()[:, None] - 2 * K @ gamma.T + ((gamma @ K) * gamma).sum(axis=1)


def batch_kernel_som(K, weights, gamma, places, radii):
    for radius in radii:
        reach = (
            neighbourhood(places, radius)[:, kernel_distances(K, gamma).argmin(axis=1)] * weights
        )
        gamma = reach / reach.sum(axis=1, keepdims=True)
    return gamma


def online_kernel_som(K, gamma, places, order, radii, rates):
    for item, radius, rate in zip(order, radii, rates, strict=True):
        gains = rate * neighbourhood(places, radius)[kernel_distances(K, gamma)[item].argmin()]
        gamma = gamma + gains[:, None] * (np.eye(len(K))[item] - gamma)
    return gamma


def median_som(D, weights, medians, places, radii):
    for radius in radii:
        winners = D[:, medians].argmin(axis=1)
        costs = neighbourhood(places, radius)[:, winners] * weights @ D
        medians = medians.copy()
        for unit in np.argsort(-np.bincount(winners, weights, len(places)), kind="stable"):
            medians[unit] = costs[unit].argmin()
            costs[:, medians[unit]] = np.inf
    return medians


def present_distances(X, codebook):
    """Over the cells of X that are there, enlarged to the full number of columns."""
    squares = np.square(X.astype(float)[:, None] - codebook.astype(float))
    counts = np.count_nonzero(~np.isnan(X), axis=1).clip(min=1)[:, None]
    return np.sqrt(np.nansum(squares, axis=2) * X.shape[1] / counts)


def batch_som_with_gaps(X, weights, codebook, places, radii):
    for radius in radii:
        winners = present_distances(X, codebook).argmin(axis=1)
        reach = neighbourhood(places, radius)[:, winners] * weights
        codebook = reach @ np.nan_to_num(X) / (reach @ ~np.isnan(X))
    return codebook


def toroidal_squared_distances(shape, topology):
    """Between units: the least over the nine copies of the map that surround one."""
    places = positions(shape, topology)
    size = np.array([shape[1], shape[0] * (0.75**0.5 if topology == "hexagonal" else 1)])
    shifts = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    return np.min([squared_distances(places, places + size * shift) for shift in shifts], axis=0)
