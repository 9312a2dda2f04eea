"""Writes answers.jsonl: seeded series, their cycles by PyPI's rainflow, and their peaks by SciPy.

Run it with Python 3 after `pip install rainflow scipy`.
"""

import json
import random
from collections import Counter
from pathlib import Path

import rainflow
import scipy
from scipy.signal import find_peaks

PROMINENCES = [0, 1, 2, 5, 20]
dice = random.Random(1049)


def noise(length, highest):
    return [dice.randint(-highest, highest) for _ in range(length)]


def walk(length):
    values = [0]
    while len(values) < length:
        values.append(values[-1] + dice.randint(-4, 4))
    return values


def zigzag(length):
    """Every value is a turning point."""
    values = [dice.randint(-3, 3)]
    sign = dice.choice([-1, 1])
    while len(values) < length:
        values.append(values[-1] + sign * dice.randint(1, 6))
        sign = -sign
    return values


def ring_up(length, repeats=1):
    return [(-1) ** n * (n // repeats + 1) for n in range(length)]


def with_plateaus(values):
    return [value for value in values for _ in range(dice.choice([1, 1, 2, 4]))]


SERIES = {
    "the example of ASTM E1049": [-2, 1, -3, 5, -1, 3, -4, 4, -2],
    "one value": [3],
    "a constant": [3, 3, 3, 3],
    "two values": [1, 4],
    "two plateaus": [4, 4, 1, 1],
    "a ramp": list(range(9)),
    "one peak": [0, 5, 0],
    "plateaus at both ends": [5, 5, 1, 3, 3, 0, 5, 5],
    "shoulders": [0, 2, 2, 4, 3, 3, 5, 5, 1, 1, 0],
    "equal peaks": [0, 5, 4, 5, 1, 5, 3, 5, 2],
    "a square wave": [0, 2] * 33,
    "a ring-up": ring_up(70),
    "a ring-down": ring_up(70)[::-1],
    "a ring-up with ties": ring_up(67, 4),
    "a ring-down with ties": ring_up(67, 4)[::-1],
    "a ring-down that one jolt closes": ring_up(130)[::-1] + [200, -200],
    "a ring-up within one jolt": [200, -200] + ring_up(130) + [300],
    "a ring-down and a ring-up": ring_up(129)[::-1] + ring_up(140)[1:],
    "a ring-up and a ring-down": ring_up(65) + ring_up(64)[::-1],
    "beats": (ring_up(11) + ring_up(14)[::-1]) * 6,
    "a rising sawtooth": [n + 5 * (n % 2) for n in range(130)],
    "a falling sawtooth": [5 * (n % 2) - n for n in range(130)],
    **{f"{n} values with many ties": noise(n, 2) for n in [4, 5, 6, 7, 20, 50, 300]},
    **{f"{n} plateaus": with_plateaus(noise(n, 4)) for n in [5, 12, 40, 100]},
    **{f"a walk of {n} steps": walk(n) for n in [30, 100, 500]},
    **{f"{n} decimals": [each / 10 for each in noise(n, 40)] for n in [25, 120]},
    **{f"{n} turning points": zigzag(n) for power in range(2, 11) for n in [2**power - 1, 2**power, 2**power + 1]},
}


def cycles_of(values):
    """[range, mean, cycles], added up for each range and mean."""
    # The package loses the second value of a series of two. Repeating the last value changes nothing else.
    found = rainflow.extract_cycles(values + values[-1:])
    counts = Counter()
    for size, mean, count, _, _ in found:
        # It gives a constant series half a cycle of range 0.
        if size > 0:
            counts[size, mean] += count
    return [[*key, count] for key, count in sorted(counts.items())]


def peaks_of(values):
    """For each prominence, the positions at which the peaks start."""
    return [find_peaks(values, prominence=each, plateau_size=1)[1]["left_edges"].tolist() for each in PROMINENCES]


def compact(value):
    return json.dumps(value, separators=(",", ":"))


lines = [
    compact({"name": name, "values": values, "cycles": cycles_of(values), "peaks": peaks_of(values)})
    for name, values in SERIES.items()
]
head = {"rainflow": rainflow.__version__, "scipy": scipy.__version__, "prominences": PROMINENCES}
Path(__file__).with_name("answers.jsonl").write_text("\n".join([compact(head), *lines]) + "\n")
