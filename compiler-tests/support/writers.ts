// Each program that writes Parquet has its own habits, which DuckDB's files do not show. pyarrow leaves NaN out of a
// column's min and max, and Spark writes folders with checksums and markers in them.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, inject } from "vitest";
import { SparkEngine } from "../../src/engines/spark.js";
import { describeOnEngine, folderWith, ROOT, remote } from "./environment.js";
import { available } from "./needs.js";
import { writeSilver } from "./silver.js";
import { installPyarrow, PYARROW } from "./spark/install.mjs";

/** Fetches pyarrow, or says why it cannot be had. Without a network pip is slow to fail, so a run remembers that. */
function whyNoPyarrow() {
  const earlierFailure = join(inject("scratch"), "why-no-pyarrow.txt");
  if (existsSync(earlierFailure)) return readFileSync(earlierFailure, "utf8");
  try {
    installPyarrow();
    return undefined;
  } catch (error) {
    console.warn(error.message);
    const [reason] = error.message.split("\n");
    writeFileSync(earlierFailure, reason);
    return reason;
  }
}

const pyarrowProblem = whyNoPyarrow();
const hasPyarrow = available(`pyarrow (${pyarrowProblem})`, pyarrowProblem === undefined);

export const describeWithPyarrow = hasPyarrow ? describeOnEngine : describe.skip;

/** Each job is `{ from, to, partitionBy?, rowGroupSize?, asWideDecimals?, names? }`. */
export function copyWithPyarrow(jobs) {
  execFileSync("python3", [join(ROOT, "compiler-tests/support/write-with-pyarrow.py")], {
    input: JSON.stringify(jobs),
    env: { ...process.env, PYTHONPATH: PYARROW },
  });
}

/** Writes `{ "path/file.parquet": table }` with pyarrow, and gives the folder. */
export async function writeWithPyarrow(files, folder = folderWith()) {
  const entries = Object.entries(files);
  const staged = await writeSilver(Object.fromEntries(entries.map(([, table], index) => [`t${index}`, table])));
  copyWithPyarrow(
    entries.map(([path], index) => ({ from: join(staged, `t${index}.parquet`), to: join(folder, path) })),
  );
  return folder;
}

const tablesIn = (folder) =>
  readdirSync(folder).map((file) => ({ from: join(folder, file), name: basename(file, ".parquet") }));
const isOfSamples = (name) => name === "channels" || name === "poi_channels";

/** Each takes a folder of silver tables that DuckDB wrote, and gives one that holds the same rows. */
export const WRITERS = {
  DuckDB: (folder) => folder,
  pyarrow: (folder) => {
    const copy = folderWith();
    copyWithPyarrow(
      tablesIn(folder).map(({ from, name }) => ({ from, to: join(copy, `${name}.parquet`), rowGroupSize: 50 })),
    );
    return copy;
  },
  "pyarrow, in partitions": (folder) => {
    // A folder above the tables that looks like a partition must change nothing.
    const copy = join(folderWith(), "value=9");
    copyWithPyarrow(
      tablesIn(folder).map(({ from, name }) =>
        isOfSamples(name)
          ? { from, to: join(copy, name), partitionBy: ["container_id"] }
          : { from, to: join(copy, `${name}.parquet`) },
      ),
    );
    return copy;
  },
  Spark: async (folder) => {
    const copy = folderWith();
    const spark = new SparkEngine(remote);
    try {
      for (const { from, name } of tablesIn(folder)) {
        const parts = isOfSamples(name) ? "/*+ REPARTITION(3) */" : "";
        const sql = `INSERT OVERWRITE DIRECTORY '${join(copy, name)}' USING PARQUET SELECT ${parts} * FROM parquet.\`${from}\``;
        for await (const _ of spark.stream(sql));
      }
    } finally {
      await spark.close();
    }
    return copy;
  },
};

/** The names of the writers that can be had here. */
export const AVAILABLE_WRITERS = Object.keys(WRITERS).filter((name) =>
  name === "Spark" ? remote : name === "DuckDB" || hasPyarrow,
);
