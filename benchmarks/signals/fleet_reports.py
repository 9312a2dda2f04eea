"""spectra.mda, manoeuvres.mda and power.mda in numpy, for one container of the generated fleet."""

import numpy as np

from figures import binned, histogram, statistics
from pieces import merged, overlaps

RPM, SPEED, COOLANT, THROTTLE = 1, 2, 3, 4
NAMES = {RPM: "rpm", SPEED: "speed", COOLANT: "coolant", THROTTLE: "throttle"}
BINS = {RPM: np.arange(0, 6001, 300), SPEED: np.arange(0, 181, 9),
        COOLANT: np.arange(0, 111, 5), THROTTLE: np.arange(0, 101, 5)}
POWER_BINS = np.arange(0.0, 261, 10)


def spectra(channels):
    rows = []
    for channel, (start, end, values) in channels.items():
        label = NAMES[channel]
        rows += histogram(f"{label}_spectrum", values, start, end, BINS[channel])
        rows += statistics("overview", label, values, start, end, np.zeros(len(values), int), ["all"])
    return rows


def manoeuvres(channels):
    rpm, speed, coolant, throttle = (channels[c] for c in NAMES)
    rows = []
    for channel, (start, end, values) in channels.items():
        rows += histogram(f"{NAMES[channel]}_spectrum", values, start, end, BINS[channel])

    band = merged(rpm[0], rpm[1], (rpm[2] > 2000) & (rpm[2] < 5000))
    start, end, i, j = overlaps(speed, coolant)
    cruise = merged(start, end, (speed[2][i] > 80) & (coolant[2][j] > 70))
    for name, instances in (("band", band), ("cruise", cruise)):
        rows += [("event", name, str(a), float(b)) for a, b in zip(*instances)]

    start, end, i, _ = overlaps(rpm, band)
    rows += histogram("rpm_in_band", rpm[2][i], start, end, BINS[RPM])
    start, end, i, _ = overlaps(throttle, cruise)
    rows += histogram("throttle_in_cruise", throttle[2][i], start, end, BINS[THROTTLE])

    start, end, i, j = overlaps(rpm, speed)
    cells = np.histogram2d(rpm[2][i], speed[2][j], [BINS[RPM], BINS[SPEED]], weights=(end - start) / 1e6)[0]
    rows += [("histogram2d", "rpm_vs_speed", f"{x}/{y}", s) for (x, y), s in np.ndenumerate(cells)]

    for label, signal in (("rpm", rpm), ("speed", speed)):
        start, end, i, j = overlaps(signal, cruise)
        rows += statistics("per_cruise", label, signal[2][i], start, end, j, cruise[0])
    return rows


def power(channels):
    rpm, speed, throttle = (channels[c] for c in (RPM, SPEED, THROTTLE))
    start, end, i, j = overlaps(throttle, rpm)
    values = 4 * throttle[2][i] * rpm[2][j] / 9549
    rows = binned("power_spectrum", values, (end - start) / 1e6, POWER_BINS)

    fast = merged(speed[0], speed[1], speed[2] > 80)
    rows += [("event", "fast", str(a), float(b)) for a, b in zip(*fast)]
    start, end, instance, piece = overlaps(fast, (start, end))
    return rows + statistics("per_fast", "power", values[piece], start, end, instance, fast[0])
