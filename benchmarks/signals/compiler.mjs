import { spawnSync } from "node:child_process";
import { median, timeCommand } from "../support/measure.mjs";
import { here } from "./data.mjs";
import { seconds } from "./results.mjs";

/** Six definitions for each channel, of which each strategy gets some. */
const report = (definitions) =>
  Array.from(
    { length: definitions / 6 },
    (_, n) => `signal c${n} = channel("c${n}")
event e${n} = c${n} > ${n + 1} and channel("speed") > 80
histogram all${n} of c${n} { bins: 0..${20 * (n + 1)} by ${n + 1} }
histogram during${n} of c${n} during e${n} { bins: 0..${10 * (n + 1)} by ${n + 1} }
histogram map${n} of c${n}, channel("speed") { x_bins: 0..${10 * (n + 1)} by ${n + 1}, y_bins: 0..180 by 20 }
stats s${n} of c${n}, c${n} - channel("speed") during e${n} { statistics: [min, max, mean] }
check k${n} = c${n} < ${100 + n}`,
  ).join("\n");

/** A table of uneven points, used as a curve and as a list of choices. */
function tableReport(points) {
  const list = (itemAt) => Array.from({ length: points }, (_, n) => itemAt(n).toFixed(3)).join(", ");
  return `param xs = [${list((n) => n + Math.sin(n) / 4)}]
param ys = [${list((n) => 100 * Math.sin(n / 50))}]
stats curve of lookup(channel("speed"), xs, ys) { statistics: [mean] }
event listed = channel("speed") in xs`;
}

export async function compiler(bench) {
  const timed = async (...args) => {
    const runs = [];
    for (let turn = 0; turn < bench.turns; turn++) runs.push(await timeCommand(args));
    if (runs[0].status !== 0) throw new Error(runs[0].stdout + runs[0].stderr);
    return { time: median(runs.map((run) => run.seconds)), size: runs[0].stdout.length };
  };
  const files = [180, 1800].map((count) => bench.report(`definitions_${count}`, report(count)));
  for (const command of ["check", "compile"]) {
    const [few, many] = [await timed(command, files[0]), await timed(command, files[1])];
    const title = `10 times the definitions, ${command}`;
    bench.results.ratio(title, `${seconds(many.time)} over ${seconds(few.time)}`, many.time / few.time, { atMost: 10 });
    if (command === "compile")
      bench.results.ratio(`${title}d SQL`, `${many.size} characters over ${few.size}`, many.size / few.size, {
        atMost: 10,
      });
  }

  const tables = [10_000, 100_000].map((points) => bench.report(`table_${points}`, tableReport(points)));
  const [short, long] = [await timed("compile", tables[0]), await timed("compile", tables[1])];
  const times = `${seconds(long.time)} over ${seconds(short.time)}`;
  bench.results.ratio("10 times the points of a table, compile", times, long.time / short.time, { atMost: 10 });

  const extra = [];
  for (let turn = 0; turn < 9; turn++) {
    const began = performance.now();
    spawnSync(process.execPath, ["-e", ""]);
    const node = (performance.now() - began) / 1000;
    extra.push((await timeCommand(["check", here("manoeuvres.mda")])).seconds - node);
  }
  bench.results.ratio("mda check on a small file", "seconds more than starting Node", median(extra), { atMost: 0.5 });
}
