import { computesSignals } from "../../dist/src/compiler/plan/plan.js";
import { median } from "../support/measure.mjs";

/** The seconds in the units that read samples or what was computed from them. */
export const computingOf = ({ units }) =>
  units.filter(({ strategy }) => computesSignals(strategy)).reduce((sum, unit) => sum + unit.duration_seconds, 0);

/** The median computing of dry runs, which leave out what does not grow with the samples. */
export async function computing(bench, engine, file, data) {
  const runs = [];
  for (let turn = 0; turn < bench.turns; turn++)
    runs.push(await bench.run(engine, file, data, { flags: ["--dry-run"] }));
  const time = median(runs.map(({ report }) => computingOf(report)));
  return { time, samples: runs[0].samples, perSample: time / runs[0].samples, report: runs[0].report };
}
