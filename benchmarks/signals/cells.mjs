import { readFileSync } from "node:fs";
import { computing } from "./computing.mjs";
import { here } from "./data.mjs";

const [FEW, MANY] = [8, 96];
const CONTAINERS = 8;
/** In microseconds. Both numbers of cells divide it. */
const PERIOD = 96_000;

/** The millivolts of cell `n` in sample `i` of container `c`. They are noise, and cell 5 sags for 30 of every 200 samples. */
const millivolts = (c, n, i) =>
  (n === 5 && i % 200 < 30 ? 2500 : 3400) + (((7919 * c + 4729 * n + 1299 * i + 31 * n * i) % 65_521) ** 2 % 701);
const MILLIVOLTS =
  "if(n = 5 AND i % 200 < 30, 2500, 3400) + CAST(pow((7919 * c + 4729 * n + 1299 * i + 31 * n * i) % 65521, 2) AS BIGINT) % 701";

/** Cell `n` is sampled `(n - 1) * lag` microseconds after the first. */
function battery(bench, { count, length, lag }) {
  const containers = `range(${CONTAINERS}) a (c)`;
  const channels = `${containers}, range(1, ${count + 1}) b (n)`;
  return bench.data.selected(`cells-${count}-${length}-${lag}`, {
    container_metrics: `SELECT c AS container_id, 0::BIGINT AS start_ts, ${(length + 1) * PERIOD}::BIGINT AS stop_ts FROM ${containers}`,
    channel_metrics: `SELECT c AS container_id, n AS channel_id, 'Cell ' || n || ' Voltage' AS channel_name, 'V' AS unit FROM ${channels}`,
    channels: `SELECT c AS container_id, n AS channel_id, i * ${PERIOD} + (n - 1) * ${lag} AS tstart, tstart + ${PERIOD} AS tend,
      (${MILLIVOLTS}) / 1000 AS "value" FROM ${channels}, range(${length}) r (i) ORDER BY c, n, i`,
  });
}

/** The weakest cell's number times its seconds, added up by going through the samples in order of time. */
function integralOfWeakest({ count, length, lag }) {
  let total = 0;
  for (let c = 0; c < CONTAINERS; c++) {
    const now = Array(count).fill(0);
    for (let i = 0; i < length; i++) {
      for (let n = 1; n <= count; n++) {
        now[n - 1] = millivolts(c, n, i);
        // The last cell holds until the first has a new sample. Before its first sample there is no result.
        const holds = n === count ? PERIOD - (count - 1) * lag : i > 0 ? lag : 0;
        if (holds === 0) continue;
        let weakest = 0;
        for (let other = 1; other < count; other++) if (now[other] < now[weakest]) weakest = other;
        total += (weakest + 1) * holds;
      }
    }
  }
  return total / 1e6;
}

/** A dry run tells only a histogram's total. With the cell's number as the weight, a wrong cell changes that total. */
function exampleWith(count) {
  const changes = [
    [`1..${MANY}]`, `1..${count}]`],
    ["{ bins: 1..97 }", "{ bins: 1..97, weight: integral(weakest) }"],
  ];
  return changes.reduce(
    (text, [old, changed]) => {
      if (!text.includes(old)) throw new Error(`The example no longer has \`${old}\`.`);
      return text.replace(old, changed);
    },
    readFileSync(here("../../examples/battery-cells.mda"), "utf8"),
  );
}

function verify(engine, { steps }, shape) {
  const step = (name) => steps.find(({ step_name }) => step_name === name);
  const figures = [
    ["the integral of the weakest cell", step("time_as_weakest").metadata.inside_bins, integralOfWeakest(shape)],
    ["the number of sags", step("sag").records_out, CONTAINERS * Math.ceil(shape.length / 200)],
  ];
  for (const [name, found, expected] of figures) {
    if (!(Math.abs(found - expected) < 1e-5))
      throw new Error(`With ${shape.count} cells on ${engine}, ${name} is ${found}, and not ${expected}.`);
  }
}

/** The example battery-cells.mda with 96 cells against 8, on equally many samples: about 960 for each of `--containers`. */
export async function cells(bench) {
  const nanosPerSample = async (engine, count, isStaggered) => {
    const length = (bench.containers * 10 * MANY) / CONTAINERS / count;
    const shape = { count, length: Math.ceil(length / 100) * 100, lag: isStaggered ? PERIOD / count : 0 };
    const file = bench.report("cells", exampleWith(count));
    const { perSample, report } = await computing(bench, engine, file, await battery(bench, shape));
    verify(engine, report, shape);
    return perSample * 1e9;
  };
  for (const engine of bench.engines) {
    for (const isStaggered of [false, true]) {
      // The many go first, so that a cold server counts against them.
      const many = await nanosPerSample(engine, MANY, isStaggered);
      const few = await nanosPerSample(engine, FEW, isStaggered);
      const title = `the weakest of ${MANY} cells at ${isStaggered ? "staggered" : "the same"} instants on ${engine}, against ${FEW}`;
      bench.results.ratio(title, `${many.toFixed(0)} ns a sample over ${few.toFixed(0)} ns`, many / few, { atMost: 3 });
    }
  }
}
