"""The baselines' results, as rows of (kind, name, key, value)."""

import numpy as np

COLUMNS = ["kind", "name", "key", "value"]


def histogram(name, values, start, end, edges):
    seconds = np.histogram(values, edges, weights=(end - start) / 1e6)[0]
    return [("histogram", name, str(i), s) for i, s in enumerate(seconds)]


def statistics(name, label, values, start, end, instance, keys):
    if not len(values):
        return []
    at = np.flatnonzero(np.r_[True, instance[1:] != instance[:-1]])
    length = end - start
    results = {"min": np.minimum.reduceat(values, at), "max": np.maximum.reduceat(values, at),
               "mean": np.add.reduceat(values * length, at) / np.add.reduceat(length, at)}
    return [("stats", name, f"{keys[k]}/{label}/{statistic}", x)
            for statistic, xs in results.items() for k, x in zip(instance[at], xs)]


def binned(name, values, weights, edges, closed="left"):
    """A histogram with any weight, or with counts if `weights` is None."""
    index = np.searchsorted(edges, values, "right" if closed == "left" else "left")
    outer_edge, its_bin = (edges[-1], len(edges) - 1) if closed == "left" else (edges[0], 1)
    index[values == outer_edge] = its_bin
    sums = np.bincount(index, weights, len(edges) + 1)[1:-1]
    return [("histogram", name, str(i), float(s)) for i, s in enumerate(sums.tolist())]


def event(name, instances):
    return [("event", name, str(a), float(b)) for a, b in zip(instances[0].tolist(), instances[1].tolist())]


def figures(name, keys, label, statistic, values):
    """One figure for each instance, except where it is NaN."""
    return [("stats", name, f"{key}/{label}/{statistic}", x) for key, x in zip(keys, values) if x == x]


def measures(name, keys, **columns):
    return [row for label, values in columns.items() for row in figures(name, keys, label, label, values)]
