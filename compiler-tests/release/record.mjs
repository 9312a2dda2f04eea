// Records what a release writes and offers, in a folder of recorded/ that is named after its version:
//
//   node compiler-tests/release/record.mjs BUILT_CHECKOUT sc://127.0.0.1:15002
//
// It needs Linux, `npm run build` here too, and a Spark server on this machine (`npm run spark`).
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { INGEST_ARGUMENTS, RELOCATABLE_SILVER } from "./arguments.mjs";
import { hashesOf } from "./hashes.mjs";
import { dropSchemas, registerTables } from "./spark-tables.mjs";
import { onDuckDb, onSpark } from "./sql.mjs";
import { surfaceOf } from "./surface.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const [given, remote] = process.argv.slice(2);
if (!given || !remote) throw new Error("Give a built checkout and the address of a Spark server.");
const checkout = resolve(given);
const { version, bin } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const destination = join(HERE, "recorded", version);
if (existsSync(destination)) throw new Error(`${destination} exists. A recorded release is never rewritten.`);
const scratch = mkdtempSync(join(tmpdir(), "mda-release-"));

function execute(program, args, cwd, expectedStatus = 0) {
  const { status, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  if (status !== expectedStatus) throw new Error(`${args.join(" ")} ended with status ${status}:\n${stderr}`);
}

const mda = (cwd, args, expectedStatus) =>
  execute(process.execPath, [join(checkout, bin.mda), ...args], cwd, expectedStatus);

function copyInputs(inputs, name) {
  cpSync(join(HERE, "inputs", inputs), join(scratch, name), { recursive: true });
  return join(scratch, name);
}

/** Gold with state, result tables, run reports and both snapshots. */
function runOnTables(folder, engineFlags) {
  mda(folder, ["run", "report.mda", "--export", "exported", ...engineFlags]);
  mda(folder, ["run", "orders.mda", ...engineFlags], 1);
  mda(folder, ["catalog", "report.mda", ...engineFlags]);
  mda(folder, ["catalog", "orders.mda", ...engineFlags]);
}

async function recordDuckDb() {
  const folder = copyInputs("tables", "duckdb");
  mkdirSync(join(folder, "mda-out"));
  await onDuckDb(join(folder, "mda-out/mda.duckdb"), (sql) => sql(readFileSync(join(folder, "silver.sql"), "utf8")));
  runOnTables(folder, []);
}

async function recordDelta() {
  const folder = copyInputs("tables", "delta");
  const warehouse = join(folder, "warehouse");
  for (const schema of ["release_gold", "release_results"]) mkdirSync(join(warehouse, schema), { recursive: true });
  await onDuckDb(":memory:", async (sql) => {
    await sql(readFileSync(join(folder, "silver.sql"), "utf8"));
    for (const { name } of await sql("SHOW TABLES")) {
      mkdirSync(join(warehouse, "release_silver", name), { recursive: true });
      await sql(`COPY ${name} TO '${join(warehouse, "release_silver", name, "rows.parquet")}'`);
    }
  });
  await onSpark(remote, (sql) => registerTables(sql, warehouse));
  runOnTables(folder, ["--remote", remote]);
  // Dropping a schema deletes its files.
  cpSync(warehouse, `${warehouse}-kept`, { recursive: true });
  await onSpark(remote, dropSchemas);
  cpSync(`${warehouse}-kept`, warehouse, { recursive: true });
  rmSync(`${warehouse}-kept`, { recursive: true });
}

/** A bundle of signals and reconciliations, compiled from the snapshots that were taken on Spark. */
function recordJob() {
  const [from, folder] = [join(scratch, "delta"), join(scratch, "job")];
  mkdirSync(folder);
  for (const name of ["mda.config.json", "mda.catalog.json"]) cpSync(join(from, name), join(folder, name));
  const sources = ["report.mda", "orders.mda"].map((name) => readFileSync(join(from, name), "utf8"));
  // The snapshot of columns knows its reconciliations by the file's name.
  writeFileSync(join(folder, "orders.mda"), sources.join("\n"));
  cpSync(join(from, "mda.columns.json"), join(folder, "mda.columns.json"));
  mda(folder, ["compile", "orders.mda", "--target", "databricks", "--param", "limit=90", "--out", "bundle"]);
}

/** Ingested silver, gold that was computed from that folder, and the reports of runs that went well and badly. */
function recordLogs() {
  const folder = copyInputs("logs", "logs");
  const data = ["--data", RELOCATABLE_SILVER];
  mda(folder, INGEST_ARGUMENTS);
  mda(folder, ["run", "report.mda", ...data, "--export", "exported"]);
  mda(folder, ["run", "report.mda", ...data, "--incremental"]);
  mda(folder, ["run", "failed-check.mda", ...data], 1);
  mda(folder, ["run", "unknown-channel.mda", ...data], 1);
  mda(folder, ["catalog", "report.mda", ...data]);
}

function recordPrograms() {
  const folder = copyInputs("programs", "programs");
  for (const name of readdirSync(join(checkout, "examples")).filter((each) => each.endsWith(".mda")))
    cpSync(join(checkout, "examples", name), join(folder, "examples", name));
  return folder;
}

try {
  const lists = { "surface.txt": await surfaceOf(checkout), "hashes.txt": await hashesOf(checkout, recordPrograms()) };
  await recordDuckDb();
  recordLogs();
  await recordDelta();
  recordJob();

  mkdirSync(destination, { recursive: true });
  for (const [name, lines] of Object.entries(lists)) writeFileSync(join(destination, name), `${lines.join("\n")}\n`);
  for (const name of readdirSync(scratch)) {
    // The page is large and never read back, and the files `.*.crc` are Hadoop's checksums.
    const options = ["--exclude=report.html", "--exclude=.*.crc", "--owner=0", "--group=0", "--sort=name"];
    execute("tar", [...options, "-czf", join(destination, `${name}.tar.gz`), "."], join(scratch, name));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
