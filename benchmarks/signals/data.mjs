import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DuckDbEngine } from "../../dist/src/engines/duckdb.js";
import { python } from "../support/python.mjs";

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export const DRIVES = join(process.env.MDA_SHARED ?? here("../../../shared"), "data/kit-obd2/silver");

export const tenthOf = (size) => Math.ceil(size / 10);

const literal = (text) => `'${text.replaceAll("'", "''")}'`;

/** Silver folders, each written once. */
export class Data {
  constructor(folder) {
    this.folder = folder;
  }

  fleet(containers, samples = 50_000) {
    return this.made(`fleet-${containers}-${samples}`, (out) =>
      python(here("generate.py"), out, "--containers", containers, "--samples", samples),
    );
  }

  /** For `channels`, see shapes.py. */
  shaped(name, containers, channels) {
    return this.made(name, (out) => python(here("shapes.py"), out, containers, JSON.stringify(channels)));
  }

  /** The real drives under new ids, a file of samples for each copy. */
  drives(copies) {
    return this.made(`drives-${copies}`, async (out) => {
      mkdirSync(join(out, "channels"), { recursive: true });
      const engine = await DuckDbEngine.open(undefined);
      const copy = async (table, from, to, file) => {
        const rows = `SELECT t.* REPLACE (container_id + 1000 * copy AS container_id) FROM ${literal(join(DRIVES, `${table}.parquet`))} t, range(${from}, ${to}) r (copy)`;
        for await (const _ of engine.stream(`COPY (${rows}) TO ${literal(join(out, file))}`));
      };
      for (const table of ["container_metrics", "container_tags", "channel_metrics", "channel_tags"])
        await copy(table, 0, copies, `${table}.parquet`);
      for (let n = 0; n < copies; n++) await copy("channels", n, n + 1, `channels/part-${n}.parquet`);
      await engine.close();
    });
  }

  /** One container whose channel `x` has a sample for each millisecond `i`, with the value of this SQL. */
  series(name, count, value) {
    return this.selected(name, {
      container_metrics: `SELECT 1 AS container_id, 0::BIGINT AS start_ts, ${count * 1000}::BIGINT AS stop_ts`,
      channel_metrics: "SELECT 1 AS container_id, 1 AS channel_id, 'x' AS channel_name",
      channels: `SELECT 1 AS container_id, 1 AS channel_id, i * 1000 AS tstart, i * 1000 + 1000 AS tend, ${value} AS "value" FROM range(${count}) r (i)`,
    });
  }

  /** Each table holds the rows of its query. */
  selected(name, queries) {
    return this.made(name, async (out) => {
      mkdirSync(out, { recursive: true });
      const engine = await DuckDbEngine.open(undefined);
      for (const [table, query] of Object.entries(queries))
        for await (const _ of engine.stream(`COPY (${query}) TO ${literal(join(out, `${table}.parquet`))}`));
      await engine.close();
    });
  }

  async made(name, write) {
    const path = join(this.folder, name);
    if (existsSync(path)) return path;
    console.error(`Writing ${path}`);
    rmSync(`${path}.part`, { recursive: true, force: true });
    await write(`${path}.part`);
    renameSync(`${path}.part`, path);
    return path;
  }
}
