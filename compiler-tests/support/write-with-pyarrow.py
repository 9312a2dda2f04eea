"""Writes Parquet files again with pyarrow. Standard input is a JSON list of the jobs that writers.ts describes."""

import json
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

for job in json.load(sys.stdin):
    table = pq.ParquetFile(job["from"]).read()
    if job.get("asWideDecimals"):
        table = table.cast(pa.schema([(name, pa.decimal256(76, 38)) for name in table.column_names]))
    if job.get("names"):
        table = table.rename_columns(job["names"])
    if job.get("partitionBy"):
        pq.write_to_dataset(table, job["to"], partition_cols=job["partitionBy"])
    else:
        Path(job["to"]).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(table, job["to"], row_group_size=job.get("rowGroupSize"))
