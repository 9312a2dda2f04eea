import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { median } from "../support/measure.mjs";
import { compare } from "./compare.mjs";
import { DRIVES, here, tenthOf } from "./data.mjs";
import { judged, seconds } from "./results.mjs";

const TIMES_AS_FAST = {
  spectra: { Spark: 3, DuckDB: 2.5 },
  manoeuvres: { Spark: 1.3, DuckDB: 1.3 },
  power: { Spark: 1, DuckDB: 1 },
  drives: { Spark: 1, DuckDB: 1 },
};
const GIGABYTES_ON_DUCKDB = { manoeuvres: 1.5 };

/** Otherwise only the first command would wait for the disk. */
function readIntoFileCache(data) {
  for (const name of readdirSync(join(data, "channels"))) readFileSync(join(data, "channels", name));
}

/** A workload against the baseline of each engine. */
export async function speed(bench, workload) {
  if (workload === "drives" && !existsSync(DRIVES))
    return console.log(`The real drives are left out, because ${DRIVES} is absent.`);
  const dataOf = (scale) =>
    workload === "drives" ? bench.data.drives(scale(bench.copies)) : bench.data.fleet(scale(bench.containers));
  const data = await dataOf((size) => size);
  const [file, exported] = [here(`${workload}.mda`), join(bench.folder, "baseline.csv")];

  for (const engine of bench.engines) {
    const title = `${workload} on ${engine}`;
    // This warms the server and creates the tables. On DuckDB, nothing outlives a command that could be warmed.
    if (engine === "Spark") {
      const tenth = await dataOf(tenthOf);
      await bench.baseline(engine, workload, tenth);
      await bench.run(engine, file, tenth);
    }
    readIntoFileCache(data);

    const [baselines, runs] = [[], []];
    for (let turn = 0; turn < bench.turns; turn++) {
      baselines.push(await bench.baseline(engine, workload, data, turn === 0 && exported));
      runs.push(await bench.run(engine, file, data));
    }
    bench.fullRuns.set(title, runs);
    const count = await compare(bench, engine, workload, exported, runs.at(-1).report.validations);
    console.error(`${title}: all ${count} figures equal the baseline's`);

    const [baseline, whole] = [median(baselines), median(runs.map((run) => run.whole))];
    const target = { atLeast: TIMES_AS_FAST[workload][engine], unit: "times as fast" };
    bench.results.target(title, seconds(baseline), seconds(whole), judged(baseline / whole, target));
    if (engine !== "DuckDB") continue;
    const peak = Math.max(...runs.map((run) => run.peakBytes)) / 1e9;
    const limit = { atMost: GIGABYTES_ON_DUCKDB[workload], unit: "GB" };
    bench.results.target(`${title}, peak memory`, "", "", judged(peak, limit));
  }
}
