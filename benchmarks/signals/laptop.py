"""The baseline for DuckDB: the reports' numpy functions over the Parquet files, in a process for each core.

Usage: python laptop.py {spectra,manoeuvres,power,drives} SILVER [--export FILE.csv]
It assumes that no container spans two files, keeps no state, and checks nothing.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

import figures
from workloads import WORKLOADS

COLUMNS = ("container_id", "channel_id", "tstart", "tend", "value")


def solve(name: str, path: Path) -> pd.DataFrame:
    workload = WORKLOADS[name]
    table = pq.read_table(path, filters=workload.filters(), use_threads=False)
    container, channel, start, end, value = (table[column].to_numpy() for column in COLUMNS)
    order = np.lexsort((start, channel, container))
    container, channel, start, end, value = (x[order] for x in (container, channel, start, end, value))
    cuts = np.flatnonzero(np.r_[True, (np.diff(container) != 0) | (np.diff(channel) != 0), True])
    channels = {}
    for a, b in zip(cuts, cuts[1:]):
        channels.setdefault(container[a], {})[channel[a]] = (start[a:b], end[a:b], value[a:b])
    results = [workload.report(own) for own in channels.values()]
    frame = pd.DataFrame([row for rows in results for row in rows], columns=figures.COLUMNS)
    frame.insert(0, "container_id", np.repeat(list(channels), [len(rows) for rows in results]))
    return frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=list(WORKLOADS))
    parser.add_argument("silver", type=Path)
    parser.add_argument("--export", help="write all results to this CSV file")
    args = parser.parse_args()
    began = time.perf_counter()
    with ProcessPoolExecutor() as pool:
        results = pd.concat(pool.map(partial(solve, args.workload), sorted(args.silver.glob("channels/*.parquet"))))
    seconds = round(time.perf_counter() - began, 2)
    if args.export:
        results.to_csv(args.export, index=False)
    print(args.workload, seconds)


if __name__ == "__main__":
    main()
