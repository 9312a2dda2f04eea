"""Operations on sorted pieces of time, which the baselines share.

A signal is the arrays (start, end, value), and instances are the arrays (start, end). Times are in microseconds.
"""

import numpy as np


def overlaps(a, b):
    """Every overlap of two sorted sets of pieces: its bounds and its index in each set."""
    first = np.searchsorted(b[1], a[0], "right")
    counts = np.maximum(np.searchsorted(b[0], a[1], "left") - first, 0)
    i = np.repeat(np.arange(len(counts)), counts)
    j = first[i] + np.arange(len(i)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.maximum(a[0][i], b[0][j]), np.minimum(a[1][i], b[1][j]), i, j


def merged(start, end, keep):
    start, end = start[keep], end[keep]
    if not len(start):
        return start, end
    bounds = np.concatenate(([True], start[1:] > end[:-1], [True]))
    return start[bounds[:-1]], end[bounds[1:]]


def segments(start, end, values):
    """The signal with its touching pieces of equal value joined."""
    if not len(start):
        return start, end, values
    bounds = np.concatenate(([True], (start[1:] > end[:-1]) | (values[1:] != values[:-1]), [True]))
    return start[bounds[:-1]], end[bounds[1:]], values[bounds[:-1]]


def only(pieces, keep):
    return tuple(column[keep] for column in pieces)


def merge_gaps(instances, length):
    start, end = merged(instances[0], instances[1] + length - 1, slice(None))
    return start, end - length + 1


def from_until(a, b):
    following = np.searchsorted(b, a, "right")
    is_last = following < np.append(following[1:], len(b))
    return a[is_last], b[following[is_last]]


def windows(signal, step):
    """The bounds of the windows that `resample` cuts, the sample at the start of each, and which ones open a block."""
    first, last = merged(signal[0], signal[1], slice(None))
    counts = -((first - last) // step)
    position = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    start = np.repeat(first, counts) + position * step
    end = np.minimum(start + step, np.repeat(last, counts))
    return start, end, np.searchsorted(signal[1], start, "right"), position == 0


class During:
    """The reducers of a signal for each instance. They give NaN where an instance has no data."""

    def __init__(self, signal, instances):
        start, end, instance, sample = overlaps(instances, signal)
        self.values, self.seconds = signal[2][sample], (end - start) / 1e6
        self.count = len(instances[0])
        self.at = np.flatnonzero(np.diff(instance, prepend=-1))
        self.with_data = instance[self.at]

    def spread(self, results):
        result = np.full(self.count, np.nan)
        result[self.with_data] = results
        return result

    def first_value(self):
        return self.spread(self.values[self.at])

    def max(self):
        return self.spread(np.maximum.reduceat(self.values, self.at))

    def duration(self):
        return self.spread(np.add.reduceat(self.seconds, self.at))

    def integral(self):
        return self.spread(np.add.reduceat(self.values * self.seconds, self.at))

    def mean(self):
        return self.integral() / self.duration()
