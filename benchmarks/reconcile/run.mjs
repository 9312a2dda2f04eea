// mda against datacompy, by turns on one Spark: npm run bench:reconcile [-- --rows 10000000 --turns 3]
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startSpark } from "../../compiler-tests/support/spark/server.mjs";
import { SparkEngine } from "../../dist/src/engines/spark.js";
import { machine, median, timeCommand } from "../support/measure.mjs";
import { installPython, python } from "../support/python.mjs";
import { compare } from "./compare.mjs";

const { values } = parseArgs({
  options: { rows: { type: "string", default: "10000000" }, turns: { type: "string", default: "3" } },
});
const BASELINE = fileURLToPath(new URL("baseline.py", import.meta.url));
const SAMPLES = 50;

/** Besides the key: how many columns there are of each kind, and its value from a random number. */
const KINDS = [
  [4, (n) => `CAST(${n} % 1000000 AS INT)`],
  // datacompy 1.1.0 misses a difference of 1 between larger ones.
  [2, (n) => `${n} % 1000000000000`],
  [3, (n) => `CAST(${n} % 100000000 / 100 AS DECIMAL(12, 2))`],
  [2, (n) => `${n} % 1000000 / 7D`],
  [5, (n) => `concat('text ', hex(${n} % 4294967296))`],
  // No dates: over Spark Connect, datacompy 1.1.0 fails on one.
  [3, (n) => `timestamp_micros(1700000000000000 + ${n} % 100000000000000)`],
];
const COLUMNS = KINDS.flatMap(([count, value]) => Array(count).fill(value));

/** Of each 10,000 rows, the target changes 8 in one column, lacks 1, and has 1 that the source lacks. Its order is another. */
function table(name, rows, isTarget) {
  const columns = COLUMNS.map((value, index) => {
    const isChanged = isTarget ? `id % 1250 = 7 AND id DIV 1250 % ${COLUMNS.length} = ${index}` : "false";
    return `${value(`(shiftrightunsigned(xxhash64(id, ${index}), 2) + IF(${isChanged}, 1, 0))`)} AS c${index}`;
  });
  const ids = `SELECT ${isTarget ? `id * 7919 % ${rows}` : "id"} AS id FROM range(0, ${rows}, 1, 8)`;
  return `CREATE TABLE ${name} USING DELTA AS SELECT id, ${columns} FROM (${ids}) WHERE id % 10000 <> ${isTarget ? 1 : 2}`;
}

/** The rows that tasks read from any table in a span of time, by Spark's own metrics. */
function rowsRead(folder, [from, to]) {
  const [log] = readdirSync(folder).filter((name) => name.startsWith("local-"));
  const ends = readFileSync(join(folder, log), "utf8").matchAll(
    /"Finish Time":(\d+),[^\n]*?"Input Metrics":\{"Bytes Read":\d+,"Records Read":(\d+)/g,
  );
  return [...ends].reduce((sum, [, time, rows]) => sum + (time >= from && time <= to ? Number(rows) : 0), 0);
}

installPython();
const folder = mkdtempSync(join(tmpdir(), "mda-benchmark-"));
const overrides = {
  "spark.eventLog.enabled": true,
  "spark.eventLog.dir": folder,
  "spark.eventLog.compress": false,
  "spark.eventLog.rolling.enabled": false,
};
const server = await startSpark({ memory: "8g", overrides });
try {
  const engine = new SparkEngine(server.remote);
  const turn = async (name) => {
    const began = Date.now();
    const ours = await timeCommand(["run", `${name}.mda`, "--remote", server.remote, "--format", "json"], folder);
    const span = [began, Date.now()];
    if (ours.status !== 1) throw new Error(ours.stderr);
    const theirs = JSON.parse(await python(BASELINE, server.remote, `${name}_source`, `${name}_target`, SAMPLES));
    const { metrics } = JSON.parse(ours.stdout).validations[0];
    compare(metrics, theirs);
    console.error(`${name}: mda ${ours.seconds.toFixed(1)} s, datacompy ${theirs.seconds.toFixed(1)} s`);
    return { ours: ours.seconds, theirs: theirs.seconds, metrics, span };
  };
  for (const [name, rows] of [
    ["warming", 100_000],
    ["measured", Number(values.rows)],
  ]) {
    for (const side of ["source", "target"])
      for await (const _ of engine.stream(table(`${name}_${side}`, rows, side === "target")));
    writeFileSync(
      join(folder, `${name}.mda`),
      `reconcile r { source: table("${name}_source"), target: table("${name}_target"), keys: [id], samples: ${SAMPLES} }`,
    );
  }
  await engine.close();

  await turn("warming");
  const turns = [];
  for (let count = 0; count < Number(values.turns); count++) turns.push(await turn("measured"));
  await server.stop();

  const [ours, theirs] = ["ours", "theirs"].map((key) => median(turns.map((each) => each[key])));
  const { metrics, span } = turns.at(-1);
  const read = rowsRead(folder, span);
  console.log(
    `${machine()}; ${metrics.source_rows} rows of ${COLUMNS.length + 1} columns; the median of ${turns.length}`,
  );
  console.log(
    `Both find ${metrics.mismatch} changed rows, and ${metrics.missing_in_source} + ${metrics.missing_in_target} missing ones.`,
  );
  console.log(`mda ${ours.toFixed(1)} s, datacompy ${theirs.toFixed(1)} s: ${(theirs / ours).toFixed(1)} times faster`);
  console.log(
    `mda read ${read} rows, scratch included: ${(read / (metrics.source_rows + metrics.target_rows)).toFixed(3)} scans a side`,
  );
} finally {
  await server.stop();
  rmSync(folder, { recursive: true, force: true });
}
