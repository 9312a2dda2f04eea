import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { median, timeCommand } from "../support/measure.mjs";
import { here } from "./data.mjs";
import { judged, seconds } from "./results.mjs";

const OPEN_DUCKDB = `import { DuckDBInstance } from "@duckdb/node-api";
await (await DuckDBInstance.create(":memory:")).connect();`;

function timeOpeningDuckDb() {
  const began = performance.now();
  execFileSync(process.execPath, ["--input-type=module", "--eval", OPEN_DUCKDB], { cwd: here(".") });
  return (performance.now() - began) / 1000;
}

/** `mda run` on the project of `mda init`, without gold and with it, against what any program on DuckDB takes. */
export async function start(bench) {
  if (!bench.engines.includes("DuckDB")) return;
  const project = join(bench.folder, "init");
  const timed = async (args, cwd) => {
    const result = await timeCommand(args, cwd);
    if (result.status !== 0) throw new Error(result.stdout + result.stderr);
    return result.seconds;
  };
  await timed(["init", project]);

  const times = { floor: [], first: [], repeated: [] };
  for (let turn = 0; turn < bench.turns; turn++) {
    times.floor.push(timeOpeningDuckDb());
    rmSync(join(project, "mda-out"), { recursive: true, force: true });
    for (const kind of ["first", "repeated"]) times[kind].push(await timed(["run", "report.mda"], project));
  }
  const floor = median(times.floor);
  for (const kind of ["first", "repeated"]) {
    const whole = median(times[kind]);
    const work = `a ${kind} \`mda run\` on the project of \`mda init\`, against starting Node and opening DuckDB`;
    bench.results.target(work, seconds(floor), seconds(whole), judged(whole - floor, { atMost: 1, unit: "s more" }));
  }
}
