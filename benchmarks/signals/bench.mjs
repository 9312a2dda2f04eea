import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DuckDbEngine } from "../../dist/src/engines/duckdb.js";
import { SparkEngine } from "../../dist/src/engines/spark.js";
import { timeCommand } from "../support/measure.mjs";
import { python } from "../support/python.mjs";
import { here } from "./data.mjs";
import { Results, seconds } from "./results.mjs";

/** Runs mda and the baselines, and holds what the parts of the benchmark share. */
export class Bench {
  /** A schema of its own keeps the benchmark apart from other users of the server. */
  schema = `mda_benchmark_${randomBytes(4).toString("hex")}`;
  schemas = [this.schema];
  results = new Results();
  /** For each workload and engine, mda's timed runs on the whole data. */
  fullRuns = new Map();

  constructor({ remote, folder, data, turns, engines, containers, copies }) {
    Object.assign(this, { remote, folder, data, turns, engines, containers, copies });
  }

  /** The same benchmark with other gold tables, which have no history of large runs. */
  withOwnSchema() {
    const schema = `${this.schema}_${this.schemas.length}`;
    this.schemas.push(schema);
    return Object.assign(new Bench(this), this, { schema });
  }

  async dropSchemas() {
    for (const schema of this.schemas) await this.rows("Spark", `DROP SCHEMA IF EXISTS ${schema} CASCADE`);
  }

  report(name, text) {
    writeFileSync(join(this.folder, `${name}.mda`), text);
    return join(this.folder, `${name}.mda`);
  }

  /** Only the place of gold is set, so mda runs with its defaults. DuckDB ignores the catalog. */
  configFor(file) {
    const sink = { catalog: "spark_catalog", schema: this.schema, table_prefix: basename(file, ".mda") };
    writeFileSync(join(this.folder, "bench.json"), JSON.stringify({ unity_sink: sink }));
    return join(this.folder, "bench.json");
  }

  /** One run through the command, from the start of its process to the end. */
  async run(engine, file, data, { flags = [], remote = this.remote } = {}) {
    const where = ["--config", this.configFor(file), ...(engine === "Spark" ? ["--remote", remote] : [])];
    const args = ["run", file, "--data", data, "--format", "json", ...where, ...flags];
    const result = await timeCommand(args, this.folder, { measuresMemory: true });
    if (result.status !== 0) throw new Error(result.stderr + result.stdout.slice(-2000));
    const report = JSON.parse(result.stdout);
    const slow = report.units.filter((unit) => unit.duration_seconds > result.seconds / 30);
    const profile = slow.map((unit) => `${unit.unit_id} ${unit.duration_seconds.toFixed(1)}`).join(", ");
    const title = [engine, report.pipeline_id, basename(data), ...flags].join(", ");
    console.error(`  ${title}: ${seconds(result.seconds)} (${profile})`);
    return { whole: result.seconds, peakBytes: result.peakBytes, samples: report.summary.records_in, report };
  }

  /** The time of the engine's baseline by its own clock, which leaves out starting Python and exporting. */
  async baseline(engine, workload, data, exported) {
    const [script, ...where] =
      engine === "Spark" ? ["baseline.py", "--remote", this.remote, "--format", "delta", "--runs", 1] : ["laptop.py"];
    const output = await python(here(script), workload, data, ...where, ...(exported ? ["--export", exported] : []));
    const time = Number(output.split(" ")[1]);
    console.error(`  ${script}, ${workload}, ${basename(data)}: ${seconds(time)}`);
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
