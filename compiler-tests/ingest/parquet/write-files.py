"""Writes the Parquet logs in files/. It needs pandas and pyarrow."""
import os
from datetime import timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

os.chdir(os.path.join(os.path.dirname(os.path.abspath(__file__)), "files"))
SECONDS = [0, 1, 2.5, 4]
VALUES = {"Engine RPM [rpm]": [800, 1500.5, 2500, 2500], "Speed [km/h]": [0, None, 12.5, 12.5]}
TIMES = pd.Timestamp("2024-03-05 23:59:58") + pd.to_timedelta(SECONDS, unit="s")

# One drive, in the forms that pandas gives it.
pd.DataFrame(VALUES, index=TIMES.as_unit("ns")).to_parquet("pandas-index.parquet")
zoned = TIMES.tz_localize("UTC").tz_convert("Asia/Tokyo")
pd.DataFrame({"time": zoned, **VALUES}).to_parquet("pandas-zone.parquet", compression="zstd")
pd.DataFrame(VALUES, index=pd.to_timedelta(SECONDS, unit="s").as_unit("ms")).to_parquet("pandas-duration.parquet")
long = pd.DataFrame({"timestamp": TIMES, **VALUES}).melt("timestamp", var_name="signal").dropna()
long.astype({"signal": "category"}).to_parquet("pandas-long.parquet", index=False, compression="gzip")

# And in those of pyarrow.
pq.write_table(pa.table({"time": TIMES, **VALUES}), "pyarrow-int96.parquet", use_deprecated_int96_timestamps=True, row_group_size=3)
fields = [pa.field("Engine RPM", pa.float32(), metadata={"unit": "rpm"}), pa.field("Speed", pa.float64(), metadata={"unit": "km/h"})]
schema = pa.schema([pa.field("ts", pa.int64()), *fields])
pq.write_table(pa.table([TIMES.as_unit("ns").asi8, *VALUES.values()], schema=schema), "pyarrow-units.parquet")

pq.write_table(pa.table({
    "time": [0.0, 1.0, 2.0],
    "position": [{"x": 1, "y": [2]}] * 3,
    "t2": [1.125, float("nan"), 1.0],
    "T2": pa.array([2**63 + 1, 1, 1], pa.uint64()),
    "price": [Decimal("1.500"), Decimal("-0.001"), None],
    "brake": [True, False, False],
    "gear": ["P", "D", "D"],
    "wait": [timedelta(seconds=1.5)] * 3,
    "raw": [b"\xff"] * 3,
    "cells": [[1, 2]] * 3,
}), "pyarrow-types.parquet")
pq.write_table(pa.table({"time": [0.0, 1.0, 0.0, 1.0], "car": ["a", "a", "b", "b"], "x": [1, 1, 2, 2]}), "pyarrow-cars.parquet")
pq.write_table(pa.table({"time": [1.125, 2.125], "x": [1.125, 2.375], "typed": ["1,5", "2,5"]}), "pyarrow-commas.parquet")
pq.write_table(pa.table({"time": [0.0, None, 2.0], "x": [1, 2, 3]}), "pyarrow-no-time.parquet")
pq.write_table(pa.table({"time": pa.array([], pa.float64()), "x": pa.array([], pa.float64())}), "pyarrow-empty.parquet")
pq.write_table(pa.table({"time": [row / 4 for row in range(5000)], "x": [row // 2500 for row in range(5000)]}),
               "pyarrow-rows.parquet", compression="zstd", use_dictionary=False, column_encoding={"time": "BYTE_STREAM_SPLIT"})
