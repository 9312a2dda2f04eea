// mda against the pandas-UDF way, by turns on one Spark, and against itself on other data:
// npm run bench:signals [-- --only fleet,cliffs --turns 3 --containers 400 --data DIR --remote sc://127.0.0.1:15002]
// --data keeps the generated tables for the next time. --remote uses the server of `npm run spark`.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { startSpark } from "../../compiler-tests/support/spark/server.mjs";
import { machine } from "../support/measure.mjs";
import { installPython } from "../support/python.mjs";
import { Bench } from "./bench.mjs";
import { compiler } from "./compiler.mjs";
import { Data } from "./data.mjs";
import { fleet } from "./fleet.mjs";
import { channels, cliffs, longContainer } from "./shapes.mjs";

const PARTS = { fleet, channels, long: longContainer, cliffs, compiler };

const option = (value) => ({ type: "string", ...(value && { default: value }) });
const { values } = parseArgs({
  options: {
    only: option(Object.keys(PARTS).join()),
    turns: option("3"),
    containers: option("400"),
    data: option(),
    remote: option(),
  },
});
const names = values.only.split(",");
if (!names.every((name) => name in PARTS)) throw new Error(`The parts are ${Object.keys(PARTS).join(", ")}.`);

installPython();
const folder = mkdtempSync(join(tmpdir(), "mda-benchmark-"));
const server = values.remote || values.only === "compiler" ? undefined : await startSpark({ memory: "4g" });
try {
  const data = new Data(resolve(values.data ?? folder));
  mkdirSync(data.folder, { recursive: true });
  const bench = new Bench({ remote: values.remote ?? server?.remote, folder, data, turns: Number(values.turns) });
  console.log(`${machine()}; medians of ${bench.turns}`);
  for (const name of names) await PARTS[name](bench, Number(values.containers));
} finally {
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
}
