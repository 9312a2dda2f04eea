// Processor time and peak memory of `mda ingest` on CSV logs: node benchmarks/ingest.mjs [megabytes] [small logs]
// One large log is compared with DuckDB's plain copy, and many small ones with the first release. A size of 0 skips its part.
import { execFileSync } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import { CACHE, fetchInto } from "../compiler-tests/support/spark/install.mjs";
import { machine } from "./support/measure.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FIRST_RELEASE = "346f690";
const REPORT_USAGE = `data:text/javascript,process.on("exit", () => console.log(JSON.stringify(process.resourceUsage())))`;
const CHANNELS = 10;
const BYTES_PER_ROW = 93;
const SMALL_ROWS = 1000;
const [megabytes, smallLogs] = [Number(process.argv[2] ?? 1000), Number(process.argv[3] ?? 500)];

/** At 100 Hz, with every value different from the one before: no samples join. */
function writeLog(path, rows, { start = 1.7e12, stepsBack = false } = {}) {
  const file = openSync(path, "w");
  writeSync(file, `time,${Array.from({ length: CHANNELS }, (_, index) => `c${index} [V]`)}\n`);
  for (let row = 0; row < rows; ) {
    let text = "";
    for (const end = Math.min(rows, row + 10_000); row < end; row++) {
      text += new Date(start + row * 10 - (stepsBack && row === 100 ? 15 : 0)).toISOString();
      for (let index = 0; index < CHANNELS; index++) text += `,${((row * 7919 + index * 104_729) % 100_003) / 100}`;
      text += "\n";
    }
    writeSync(file, text);
  }
  closeSync(file);
}

// Processor time depends less than the clock's on what else the machine is doing.
const secondsOf = ({ userCPUTime, systemCPUTime }) => (userCPUTime + systemCPUTime) / 1e6;

async function ingest(logs, out, samples, checkout = ROOT) {
  const command = ["--import", REPORT_USAGE, join(checkout, "dist/src/cli/main.js"), "ingest", logs, "--out", out];
  const output = execFileSync(process.execPath, command, { stdio: "pipe", maxBuffer: 2 ** 28 });
  const usage = JSON.parse(String(output).trim().split("\n").at(-1));
  const counted = await database.runAndReadAll("SELECT count(*) FROM read_parquet($1)", [
    join(out, "channels/*.parquet"),
  ]);
  if (Number(counted.getRows()[0][0]) !== samples)
    throw new Error(`${logs} gave ${counted.getRows()} samples, not ${samples}`);
  const seconds = secondsOf(usage);
  return { seconds, text: `${seconds.toFixed(1)} s, peak ${((usage.maxRSS * 1024) / 1e6).toFixed(0)} MB` };
}

const ratio = (a, b) => (a.seconds / b.seconds).toFixed(2);

async function inFolder(action) {
  const folder = mkdtempSync(join(tmpdir(), "mda-bench-"));
  try {
    return await action(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const largeLog = (size, stepsBack) =>
  inFolder(async (folder) => {
    const [log, out, rows] = [join(folder, "log.csv"), join(folder, "silver"), Math.ceil((size * 1e6) / BYTES_PER_ROW)];
    writeLog(log, rows, { stepsBack });
    // The least that any converter does: the same cells as Parquet, with no checks and no samples.
    const before = secondsOf(process.resourceUsage());
    await database.run("COPY (FROM read_csv($1)) TO $2 (FORMAT parquet)", [log, join(folder, "plain.parquet")]);
    const copy = { seconds: secondsOf(process.resourceUsage()) - before };
    const first = await ingest(log, out, (rows - 1) * CHANNELS);
    const again = await ingest(log, out, (rows - 1) * CHANNELS);
    console.log(
      `${size} MB ${stepsBack ? "with a step back" : "in order"}: ${first.text} = ${ratio(first, copy)} × DuckDB's ` +
        `plain copy (${copy.seconds.toFixed(1)} s); unchanged ${again.seconds.toFixed(1)} s`,
    );
    return first;
  });

function firstRelease() {
  const checkout = join(CACHE, `release-${FIRST_RELEASE}`);
  const script =
    'mkdir "$1" && git -C "$2" archive "$3" | tar -x -C "$1" && cd "$1" && npm ci --ignore-scripts && npm run build';
  fetchInto(checkout, "the first release", (folder) => ["sh", "-c", script, "sh", folder, ROOT, FIRST_RELEASE]);
  return checkout;
}

const manyLogs = (count, isCompared) =>
  inFolder(async (folder) => {
    const [logs, samples] = [join(folder, "logs"), count * (SMALL_ROWS - 1) * CHANNELS];
    mkdirSync(logs);
    for (let index = 0; index < count; index++)
      writeLog(join(logs, `${index}.csv`), SMALL_ROWS, { start: 1.7e12 + index * 3.6e6 });
    const own = await ingest(logs, join(folder, "silver"), samples);
    const old = isCompared && (await ingest(logs, join(folder, "old"), samples, firstRelease()));
    console.log(
      `${count} logs of ${SMALL_ROWS} rows: ${own.text}${old ? ` = ${ratio(own, old)} × the first release (${old.text})` : ""}`,
    );
    return own;
  });

const database = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
console.log(`${machine()}, Node ${process.versions.node}`);
if (megabytes > 0) {
  const tenth = await largeLog(megabytes / 10, false);
  console.log(`Ten times the size takes ${ratio(await largeLog(megabytes, false), tenth)} times as long.`);
  await largeLog(megabytes, true);
}
if (smallLogs > 0) {
  const tenth = await manyLogs(Math.ceil(smallLogs / 10), false);
  console.log(`Ten times the logs take ${ratio(await manyLogs(smallLogs, true), tenth)} times as long.`);
}
