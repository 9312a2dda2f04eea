"""What both baselines need to know of each report."""

from typing import Callable, NamedTuple

import drives_report
import fleet_reports
from fleet_reports import NAMES, RPM, SPEED, THROTTLE


class Workload(NamedTuple):
    report: Callable
    channels: list[int]
    kinds: list[str]

    def filters(self):
        """Selects the channels by comparisons, which are cheaper than a lookup in a set."""
        last = max(self.channels)
        return [("channel_id", "<=", last)] + [("channel_id", "!=", c) for c in range(1, last) if c not in self.channels]


WORKLOADS = {
    "spectra": Workload(fleet_reports.spectra, list(NAMES), ["histogram", "stats"]),
    "manoeuvres": Workload(fleet_reports.manoeuvres, list(NAMES), ["histogram", "stats", "event", "histogram2d"]),
    "power": Workload(fleet_reports.power, [RPM, SPEED, THROTTLE], ["histogram", "stats", "event"]),
    "drives": Workload(drives_report.drives, drives_report.CHANNELS, ["histogram", "stats", "event"]),
}
