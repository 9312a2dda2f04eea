"""The peer of ingest-mdf.mjs. `write FILE BYTES COMPRESSION` makes a recording, and `convert FILE OUT` its samples."""
import sys
from datetime import datetime, timezone

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from asammdf import MDF, Signal

RATES = [1000, 500, 100, 10]
# Each group has four of each: a scaled integer, a float and a double that never repeat, and a state that seldom changes.
KINDS = ["<i2", "<f4", "<f8", "u1"] * 4
RECORD_BYTES = 8 + sum(np.dtype(kind).itemsize for kind in KINDS)


def values_of(kind, steps, noise):
    if kind == "u1":
        return (steps // 5000 % 6).astype(kind)
    wave = 8000 * np.sin(steps / 3000) + noise.normal(0, 50, len(steps))
    return (wave // 2 * 2 + steps % 2 if kind == "<i2" else wave).astype(kind)


def write(path, size, compression):
    noise = np.random.default_rng(1)
    seconds = int(size) / RECORD_BYTES / sum(RATES)
    with MDF(version="4.10") as mdf:
        mdf.start_time = datetime(2024, 1, 1, tzinfo=timezone.utc)
        for group, rate in enumerate(RATES):
            count = int(seconds * rate)
            for first in range(0, count, 500_000):
                steps = np.arange(first, min(count, first + 500_000))
                columns = [values_of(kind, steps, noise) for kind in KINDS]
                if first > 0:
                    mdf.extend(group, [(values, None) for values in [steps / rate, *columns]])
                    continue
                scales = [{"a": 0.01, "b": -40.0} if kind == "<i2" else None for kind in KINDS]
                names = [f"g{group}c{index}" for index in range(len(KINDS))]
                signals = [Signal(v, steps / rate, name=n, conversion=c) for v, n, c in zip(columns, names, scales)]
                mdf.append(signals, common_timebase=True)
        mdf.save(path, compression=int(compression))


def convert(path, out):
    """Writes the rows that mda does, and checks nothing. Prints how many these are."""
    schema = pa.schema({"channel_id": pa.int32(), "tstart": pa.int64(), "tend": pa.int64(), "value": pa.float64()})
    rows = channel_id = 0
    with MDF(path) as mdf, pq.ParquetWriter(out, schema, use_dictionary=["channel_id"]) as writer:
        start = round(mdf.start_time.timestamp() * 1e6)
        masters = [start + np.rint(mdf.get_master(group) * 1e6).astype("i8") for group in range(len(mdf.groups))]
        stop = max(times[-1] for times in masters)
        for group, times in enumerate(masters):
            for signal in mdf.select([(None, group, index + 1) for index in range(len(KINDS))], copy_master=False):
                channel_id += 1
                values = signal.samples
                begins = np.append(True, values[1:] != values[:-1]) & (times < stop)
                starts = times[begins]
                columns = [np.full(len(starts), channel_id, "i4"), starts, np.append(starts[1:], stop), values[begins]]
                writer.write_table(pa.table(columns, schema=schema))
                rows += len(starts)
    print(rows)


{"write": write, "convert": convert}[sys.argv[1]](*sys.argv[2:])
