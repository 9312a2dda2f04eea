// Generates a few drives, runs demo.mda on them, and shows some results: npm run demo

import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { MdaError, renderDiagnostic, renderText, run } from "../dist/src/index.js";
import { generateData } from "./generate-data.mjs";

const BAR_WIDTH = 40;
const out = join("mda-out", "demo");
const [silver, results] = [join(out, "silver"), join(out, "results")];
const beside = (path) => relative(".", fileURLToPath(new URL(path, import.meta.url)));

/** No field of these fact tables holds a comma or a quote, so splitting is enough. */
function readFacts(table) {
  const text = readFileSync(join(results, `${table}.csv`), "utf8");
  const [header, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, index) => [name, row[index]])));
}

function printHistogram() {
  const minutes = new Map();
  for (const { lower_bound, upper_bound, hist_value } of readFacts("histogram_fact")) {
    const bin = `${lower_bound}-${upper_bound} km/h`;
    minutes.set(bin, (minutes.get(bin) ?? 0) + hist_value / 60);
  }
  const longest = Math.max(...minutes.values());
  console.log("Minutes at each speed, over all drives");
  for (const [bin, value] of minutes) {
    const bar = "█".repeat(Math.round((BAR_WIDTH * value) / longest));
    console.log(`${bin.padStart(14)} ${value.toFixed(1).padStart(6)}  ${bar}`.trimEnd());
  }
}

function printDrives() {
  const columns = { km: "km km", "mean km/h": "speed mean", "top km/h": "speed max", "top rpm": "rpm max" };
  const drives = new Map();
  for (const { container_id, channel_name, aggregation_label, statistic_value } of readFacts("stats_aggregator_fact"))
    drives.set(container_id, {
      ...drives.get(container_id),
      [`${channel_name} ${aggregation_label}`]: statistic_value,
    });
  const line = (first, cells) => console.log(first.padStart(7) + cells.map((cell) => cell.padStart(11)).join(""));
  line("drive", Object.keys(columns));
  for (const [id, figures] of drives) {
    const cells = Object.values(columns).map((key) => Number(figures[key]).toFixed(0));
    line(id, cells);
  }
}

function printDiagnostics(diagnostics) {
  for (const diagnostic of diagnostics) console.error(renderDiagnostic(diagnostic));
}

const file = beside("demo.mda");
console.log(`Generated ${await generateData(silver)} made-up drives in ${silver}. Running ${file} on them.\n`);

const report = await run(file, { data: silver, out, export: results }).catch((error) => {
  if (!(error instanceof MdaError)) throw error;
  printDiagnostics(error.diagnostics);
  process.exit(1);
});
printDiagnostics(report.diagnostics);
console.log(`${renderText(report, { colour: process.stdout.hasColors?.() }).trimEnd()}\n`);
if (report.status !== "succeeded") process.exit(1);

printHistogram();
console.log();
printDrives();

const mda = `node ${beside("../dist/src/cli/main.js")}`;
console.log(`
The result tables are CSV files in ${results}, and the run's report is ${join(out, "report.html")}.

Try next:
  another example   ${mda} run ${beside("warm-up.mda")} --data ${silver} --export ${join("mda-out", "warm-up")}
  how it is done    ${mda} explain ${file}
  the tests         ${mda} test ${beside(".") || "."}`);
