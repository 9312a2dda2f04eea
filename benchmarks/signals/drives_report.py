"""drives.mda in numpy, for one of the real drives. It relies on their fixed channel ids, and on every channel being there."""

import numpy as np

from figures import binned, event, figures, measures
from pieces import During, from_until, merge_gaps, merged, only, overlaps, segments, windows

CHANNELS = COOLANT, RPM, SPEED, AIR_FLOW, AMBIENT = [1, 3, 4, 6, 8]
SECOND = 1_000_000
GEAR_RATIOS = [114, 59, 37, 26, 20.4, 17]


def seconds(pieces):
    return (pieces[1] - pieces[0]) / 1e6


def where(signal, condition):
    return merged(signal[0], signal[1], condition)


def lasting(instances, length):
    return only(instances, instances[1] - instances[0] >= length)


def demo(trip, rpm, speed, coolant):
    rows = event("high_rpm", lasting(where(rpm, rpm[2] > 2500), 2 * SECOND))
    rows += event("motorway", lasting(merge_gaps(where(speed, speed[2] > 90), 30 * SECOND), 60 * SECOND))
    rows += binned("time_at_speed", speed[2], seconds(speed), np.arange(0, 221, 20))
    for label, signal in (("speed", speed), ("rpm", rpm)):
        weights = seconds(signal)
        rows += figures("overview", trip, label, "mean", [(signal[2] * weights).sum() / weights.sum()])
        rows += figures("overview", trip, label, "max", [signal[2].max()])
    rows += measures("overview", trip, km=[(speed[2] * seconds(speed)).sum() / 3600])
    weights, holds = seconds(coolant), coolant[2] < 110
    return rows + [("check", "coolant_in_range", "true", weights[holds].sum()),
                   ("check", "coolant_in_range", "false", weights[~holds].sum())]


def warm_up(engine_on, speed, coolant, ambient):
    cold_start = overlaps(engine_on, where(coolant, coolant[2] <= 30))[0][:1]
    instances = from_until(cold_start, where(coolant, coolant[2] >= 70)[0])
    minutes = seconds(instances) / 60
    rows = event("warm_up", instances) + binned("warm_up_minutes", minutes, None, np.arange(0, 31, 2))
    if not len(minutes):
        return rows
    return rows + measures("warm_up_figures", instances[0], minutes=minutes, km=During(speed, instances).integral() / 3600,
                           coolant_at_start=During(coolant, instances).first_value(),
                           mean_ambient=During(ambient, instances).mean())


def idle_share(trip, engine_on, standing, rpm):
    idling = overlaps(engine_on, standing)[:2]
    idle, running = seconds(idling).sum(), seconds(engine_on).sum()
    start, end, _, sample = overlaps(idling, rpm)
    values = rpm[2][sample]
    order = np.argsort(values)
    elapsed = np.cumsum((end - start)[order])
    median = values[order[np.searchsorted(2 * elapsed, elapsed[-1])]] if len(order) else np.nan
    return (event("idling", idling)
            + measures("idle", trip, idle_seconds=[idle], running_seconds=[running],
                       idle_percent=[100 * idle / running if running else np.nan], idle_rpm=[median])
            + binned("idle_lengths", seconds(idling), None, np.array([0, 5, 15, 30, 60, 120, np.inf])))


def road_shares(trip, speed):
    rows = binned("km_by_road", speed[2], speed[2] * seconds(speed) / 3600, np.array([0, 60, 90, np.inf]), "right")
    km = np.array([row[3] for row in rows])
    urban, rural, motorway = 100 * km / (km.sum() or np.nan)
    return rows + measures("shares", trip, urban_percent=[urban], rural_percent=[rural], motorway_percent=[motorway])


def harsh_braking(speed):
    start, end, sample, opens_block = windows(speed, 2 * SECOND)
    rate = np.where(opens_block, 0, np.diff(speed[2][sample], prepend=0) / 2)
    deceleration = (start - 2 * SECOND, end - 2 * SECOND, -rate / 3.6)
    candidates = where(deceleration, deceleration[2] >= 3)
    if not len(candidates[0]):
        return []
    highest = During(deceleration, candidates).max()
    start, end, highest = only((*candidates, highest), highest < 11)
    return (event("harsh_braking", (start, end)) + event("onset", (start, start))
            + figures("at_onset", start, "speed", "value", During(speed, (start, start + 1)).first_value())
            + figures("severity", start, "deceleration", "max", highest))


def zero_to_100(standing, rpm, speed):
    instances = from_until(standing[1], where(speed, speed[2] >= 100)[0])
    sprint = only(instances, instances[1] - instances[0] <= 40 * SECOND)
    if not len(sprint[0]):
        return []
    return event("sprint", sprint) + measures(
        "sprint_figures", sprint[0], seconds=seconds(sprint), metres=1000 * During(speed, sprint).integral() / 3600,
        highest_rpm=During(rpm, sprint).max())


def gears(rpm, speed):
    moving = only(speed, speed[2] >= 5)
    start, end, i, j = overlaps(moving, rpm)
    speeds, rpms, weights = moving[2][i], rpm[2][j], (end - start) / 1e6
    ratio = rpms / speeds
    gear = np.select([np.abs(ratio / nominal - 1) < 0.07 for nominal in GEAR_RATIOS], range(1, 7), 0)
    rows = binned("km_by_gear", gear, speeds * weights / 3600, np.arange(8))

    stretches = segments(start, end, gear)
    is_held = stretches[1] - stretches[0] >= 2 * SECOND
    held = only(stretches, is_held)
    # The stretches consist of whole pieces, so all six gears are summed in one pass.
    held_gear = np.repeat(stretches[2] * is_held, np.diff(np.searchsorted(start, stretches[0]), append=len(start)))
    time, speed_sum, rpm_sum = (np.bincount(held_gear, x, 7) for x in (weights, speeds * weights, rpms * weights))
    for n in range(1, 7):
        rows += event(f"in_gear_{n}", only(held, held[2] == n))
        rows += measures(f"gear_{n}", ["all"], seconds=[time[n]], mean_speed=[speed_sum[n] / (time[n] or np.nan)],
                         mean_rpm=[rpm_sum[n] / (time[n] or np.nan)])
    return rows


def air_mass(speed, air_flow):
    start, end, sample, _ = windows(speed, SECOND)
    areas = speed[2] * (speed[1] - speed[0])
    odometer = ((np.cumsum(areas) - areas)[sample] + speed[2][sample] * (start - speed[0][sample])) / 1e6 / 3600
    candidates = segments(start, end, np.floor(odometer / 10))[:2]
    driven = During(speed, candidates)
    km = driven.integral() / 3600
    start, end, km, mean_speed = only((*candidates, km, driven.mean()), km > 9.9)
    air_kg = During(air_flow, (start, end)).integral() / 1000
    return (event("ten_km", (start, end)) + measures("air", start, air_kg=air_kg, km=km, mean_speed=mean_speed)
            + binned("air_per_10_km", air_kg, None, np.arange(0, 41, 2)))


def drives(channels):
    # A few of the recorded samples have no length.
    signals = coolant, rpm, speed, air_flow, ambient = [
        only(channels[c], channels[c][1] > channels[c][0]) for c in CHANNELS]
    # These drives start and end with their samples, which saves the baseline a join with the containers.
    span = np.array([min(x[0][0] for x in signals)]), np.array([max(x[1][-1] for x in signals)])
    trip = span[0]
    engine_on, standing = where(rpm, rpm[2] > 500), where(speed, speed[2] < 1)
    return (event("trip", span) + demo(trip, rpm, speed, coolant) + warm_up(engine_on, speed, coolant, ambient)
            + idle_share(trip, engine_on, standing, rpm) + road_shares(trip, speed) + harsh_braking(speed)
            + zero_to_100(standing, rpm, speed) + gears(rpm, speed) + air_mass(speed, air_flow))
