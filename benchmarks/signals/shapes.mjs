import { existsSync, readFileSync } from "node:fs";
import { SparkEngine } from "../../dist/src/engines/spark.js";
import { explain } from "../../dist/src/index.js";
import { openProject } from "../../dist/src/language/project.js";
import { runProject } from "../../dist/src/runtime/run/run.js";
import { computing, computingOf } from "./computing.mjs";
import { DRIVES, here, tenthOf } from "./data.mjs";
import { seconds } from "./results.mjs";

const MANOEUVRES = here("manoeuvres.mda");
const nanos = ({ perSample }) => `${(perSample * 1e9).toFixed(0)} ns`;

/** For each channel a histogram with bins of its own, and a check with its own threshold. */
export const manyChannels = (count) =>
  Array.from({ length: count }, (_, n) => {
    const step = 4 + n / 100;
    return `signal c${n} = channel("c${n}")
histogram h${n} of c${n} { bins: 0..${(20 * step).toFixed(1)} by ${step.toFixed(2)} }
check k${n} = c${n} < ${(101 + n / 7).toFixed(3)}`;
  }).join("\n");

export async function channels(bench) {
  const [total, containers] = [24_000_000, 10];
  const cases = [];
  for (const count of [4, 600]) {
    const shapes = Array.from({ length: count }, (_, n) => [`c${n}`, 100, total / containers / count, 100_000, 0.01]);
    const file = bench.report(`channels_${count}`, manyChannels(count));
    const statements = (await explain(file)).units.reduce((sum, unit) => sum + unit.statements, 0);
    cases.push({ file, statements, data: await bench.data.shaped(`channels-${count}`, containers, shapes) });
  }
  const [few, many] = cases;
  bench.results.ratio(
    "600 channels, statements",
    `${many.statements} over ${few.statements}`,
    many.statements / few.statements,
    {
      atMost: 1,
    },
  );
  for (const engine of bench.engines) {
    const [a, b] = [
      await computing(bench, engine, few.file, few.data),
      await computing(bench, engine, many.file, many.data),
    ];
    bench.results.ratio(
      `600 channels on ${engine}`,
      `${nanos(b)} a sample over ${nanos(a)}`,
      b.perSample / a.perSample,
      {
        atMost: 2,
      },
    );
  }
}

export async function longContainer(bench) {
  const [short, long] = [await bench.data.fleet(1, 500_000), await bench.data.fleet(1, 5_000_000)];
  for (const engine of bench.engines) {
    const [a, b] = [
      await computing(bench, engine, MANOEUVRES, short),
      await computing(bench, engine, MANOEUVRES, long),
    ];
    const figures = `${seconds(b.time)} for ${b.samples} over ${seconds(a.time)}`;
    bench.results.ratio(`10 times the samples in one container on ${engine}`, figures, b.time / a.time, { atMost: 11 });
  }
}

/** manoeuvres.mda on other data. A cliff would show as many times the cost per sample of as large a fleet. */
export async function cliffs(bench) {
  const fleet = await bench.data.fleet(tenthOf(bench.containers));
  // Ten minutes at 1 kHz. Two channels have one sample for the whole trip.
  const mixed = await bench.data.shaped("mixed", 8, [
    ["rpm", 6000, 600_000, 1000, 0.002],
    ["speed", 180, 600_000, 1000, 0.002],
    ["coolant", 300, 1, 600_000_000, 0],
    ["throttle", 100, 1, 600_000_000, 0],
  ]);
  const cases = [["1 kHz and once-a-trip channels", MANOEUVRES, mixed]];
  if (existsSync(DRIVES)) {
    const signals = `signal rpm = channel("Engine RPM")
signal speed = channel("Vehicle Speed Sensor")
signal coolant = channel("Engine Coolant Temperature")
signal throttle = channel("Absolute Throttle Position")`;
    const file = bench.report("manoeuvres_on_drives", readFileSync(MANOEUVRES, "utf8").replace(/^import .*/, signals));
    cases.push([`${77 * bench.copies} real drives`, file, await bench.data.drives(bench.copies)]);
  } else console.log(`The real drives are left out, because ${DRIVES} is absent.`);

  for (const engine of bench.engines) {
    const usual = await computing(bench, engine, MANOEUVRES, fleet);
    for (const [title, file, data] of cases) {
      const own = await computing(bench, engine, file, data);
      const figures = `${nanos(own)} for each of ${own.samples} samples over the fleet's ${nanos(usual)}`;
      bench.results.ratio(`${title} on ${engine}`, figures, own.perSample / usual.perSample);
    }
    if (engine !== "Spark") continue;
    const time = await withoutRoomForInstances(bench, fleet);
    bench.results.ratio(
      "Instances too many to broadcast",
      `${seconds(time)} over ${seconds(usual.time)}`,
      time / usual.time,
    );
  }
}

/** The limit of a broadcast is lowered until the resolved channels fit, and the instances do not. */
async function withoutRoomForInstances(bench, data) {
  const { remote, folder } = bench;
  const engine = new SparkEngine(remote);
  for await (const _ of engine.stream("SET spark.sql.autoBroadcastJoinThreshold = 40000"));
  const options = { remote, data, config: bench.configFor(MANOEUVRES), out: folder, dryRun: true };
  const report = await runProject(await openProject(MANOEUVRES, options), options, { connect: async () => engine });
  if (report.status !== "succeeded") throw new Error(report.diagnostics[0].message);
  return computingOf(report);
}
