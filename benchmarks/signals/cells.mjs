import { readFileSync } from "node:fs";
import { median } from "../support/measure.mjs";
import { computingOf } from "./computing.mjs";
import { here } from "./data.mjs";

const [FEW, MANY] = [8, 96];
const CONTAINERS = 8;
/** In microseconds. Both numbers of cells divide it. */
const PERIOD = 96_000;

/** The millivolts of cell `n` in sample `i` of container `c`. They are noise, so the weakest cell changes all the time. */
const millivolts = (c, n, i) => 3400 + (((7919 * c + 4729 * n + 1299 * i + 31 * n * i) % 65_521) ** 2 % 701);
const MILLIVOLTS = "3400 + CAST(pow((7919 * c + 4729 * n + 1299 * i + 31 * n * i) % 65521, 2) AS BIGINT) % 701";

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

/** The seconds for which each cell is the weakest, found by going through the samples in order of time. */
function secondsAsWeakest({ count, length, lag }) {
  const microseconds = Array(count).fill(0);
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
        microseconds[weakest] += holds;
      }
    }
  }
  return microseconds.map((each) => each / 1e6);
}

async function verify(bench, engine, shape) {
  const rows = await bench.rows(
    engine,
    `SELECT sum(hist_value) AS seconds FROM ${bench.schema}.cells_histogram_fact GROUP BY bin_id ORDER BY bin_id`,
  );
  for (const [index, expected] of secondsAsWeakest(shape).entries()) {
    const found = rows[index]?.seconds;
    if (!(Math.abs(found - expected) < 1e-6))
      throw new Error(`On ${engine}, cell ${index + 1} is the weakest for ${found} s, and not for ${expected} s.`);
  }
}

/** The example battery-cells.mda with 96 cells against 8, on equally many samples. */
export async function cells(bench) {
  const example = readFileSync(here("../../examples/battery-cells.mda"), "utf8");
  if (!example.includes(`1..${MANY}]`)) throw new Error(`The example no longer has a list of ${MANY} cells.`);
  const perSample = async (engine, count, isStaggered) => {
    const shape = {
      count,
      length: (bench.containers * 10 * MANY) / CONTAINERS / count,
      lag: isStaggered ? PERIOD / count : 0,
    };
    const data = await battery(bench, shape);
    const file = bench.report("cells", example.replace(`1..${MANY}]`, `1..${count}]`));
    const times = [];
    for (let turn = 0; turn < bench.turns; turn++) {
      const { report, samples } = await bench.run(engine, file, data);
      times.push(computingOf(report) / samples);
    }
    await verify(bench, engine, shape);
    return median(times);
  };
  const nanos = (time) => `${(time * 1e9).toFixed(0)} ns`;
  for (const engine of bench.engines) {
    for (const isStaggered of [false, true]) {
      // The many go first, so that a cold server counts against them.
      const many = await perSample(engine, MANY, isStaggered);
      const few = await perSample(engine, FEW, isStaggered);
      const title = `the weakest of ${MANY} cells at ${isStaggered ? "staggered" : "the same"} instants on ${engine}, against ${FEW}`;
      bench.results.ratio(title, `${nanos(many)} a sample over ${nanos(few)}`, many / few, { atMost: 3 });
    }
  }
}
