import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { computesSignals } from "../../dist/src/compiler/plan/plan.js";
import { DuckDbEngine } from "../../dist/src/engines/duckdb.js";
import { SparkEngine } from "../../dist/src/engines/spark.js";
import { median, timeCommand } from "../support/measure.mjs";
import { python } from "../support/python.mjs";
import { here } from "./data.mjs";

export const ENGINES = ["Spark", "DuckDB"];

export const seconds = (value) => `${value.toFixed(1)} s`;

/** Prints a ratio beside its target. */
export function verdict(work, figures, ratio, { atLeast, atMost } = {}) {
  const target = atLeast ? `at least ${atLeast}` : atMost && `at most ${atMost}`;
  const isMet = atLeast ? ratio >= atLeast : ratio <= atMost;
  console.log(`${work}: ${figures}: ${ratio.toFixed(2)}${target ? ` (${target}: ${isMet ? "met" : "MISSED"})` : ""}`);
}

/** The seconds in the units that read samples or what was computed from them. */
export const computingOf = ({ units }) =>
  units.filter(({ strategy }) => computesSignals(strategy)).reduce((sum, unit) => sum + unit.duration_seconds, 0);

/** Runs mda and the baseline, on one Spark server. */
export class Bench {
  constructor({ remote, folder, data, turns }) {
    Object.assign(this, { remote, folder, data, turns });
    writeFileSync(join(folder, "duckdb.json"), JSON.stringify({ engine: { type: "duckdb", memory_limit: "4GB" } }));
  }

  report(name, text) {
    writeFileSync(join(this.folder, `${name}.mda`), text);
    return join(this.folder, `${name}.mda`);
  }

  /** One run through the command, from the start of its process to the end. */
  async run(engine, file, data, ...flags) {
    const where = engine === "Spark" ? ["--remote", this.remote] : ["--config", "duckdb.json"];
    const result = await timeCommand(
      ["run", file, "--data", data, "--format", "json", ...where, ...flags],
      this.folder,
    );
    if (result.status !== 0) throw new Error(result.stderr);
    const report = JSON.parse(result.stdout);
    const slow = report.units.filter((unit) => unit.duration_seconds > result.seconds / 30);
    const profile = slow.map((unit) => `${unit.unit_id} ${unit.duration_seconds.toFixed(1)}`).join(", ");
    console.error(
      `  ${engine}, ${report.pipeline_id}, ${data.split("/").at(-1)}: ${seconds(result.seconds)} (${profile})`,
    );
    return { whole: result.seconds, computing: computingOf(report), samples: report.summary.records_in };
  }

  /** The median computing of dry runs, which leave out what does not grow with the samples. */
  async computing(engine, file, data) {
    const runs = [];
    for (let turn = 0; turn < this.turns; turn++) runs.push(await this.run(engine, file, data, "--dry-run"));
    const time = median(runs.map(({ computing }) => computing));
    return { time, samples: runs[0].samples, perSample: time / runs[0].samples };
  }

  /** The baseline's own clock, which leaves out starting Python and exporting. */
  async baseline(workload, data, ...flags) {
    const args = [workload, data, "--remote", this.remote, "--format", "delta", "--runs", 1, ...flags];
    const time = Number((await python(here("baseline.py"), ...args)).split(" ")[1]);
    console.error(`  baseline, ${workload}, ${data.split("/").at(-1)}: ${seconds(time)}`);
    return time;
  }

  async rows(engine, sql) {
    const connection =
      engine === "Spark"
        ? new SparkEngine(this.remote)
        : await DuckDbEngine.open(join(this.folder, "mda-out/mda.duckdb"));
    try {
      const batches = [];
      for await (const batch of connection.stream(sql)) batches.push(batch);
      return batches.flat();
    } finally {
      await connection.close();
    }
  }
}
