import { table, writeSilver } from "../silver.js";
import { WRITERS } from "../writers.js";
import { quantityChannels } from "./quantity-channels.js";

const AWKWARD = [null, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];

/** Near the ends of days, ISO weeks, months and years in some zone, and at a change of the clocks. */
const MOMENTS = [
  ...["2020-12-31T23:30:00Z", "2021-01-03T23:00:00Z", "2021-01-04T07:59:59Z", "2024-12-29T18:15:00Z"],
  ...["2024-03-01T00:00:00Z", "2024-03-31T22:00:00Z", "2024-10-27T22:30:00Z", "1969-12-31T23:59:59Z", null],
];

/** Few distinct values, so that they repeat and land on bin edges and thresholds. */
const SAMPLED = {
  a: (dice) => dice.between(0, 5),
  b: (dice) => dice.between(-6, 10) / 2,
  coarse: (dice) => dice.between(-4, 20) / 4,
  gear: (dice) => dice.between(0, 3),
  share: (dice) => dice.pick([0, 7, 14, 28, 29, 30, 35, 57, 58, 70, 100, dice.between(0, 100)]) / 100,
  extreme: (dice) => dice.pick([1e308, -1e308, 2 ** 53 + 2, -(2 ** 63), 1e19, 5e-324, 0.49999999999999994, 1000, 0]),
  odometer: (dice, previous) => (dice.chance(8) ? 0 : previous + dice.between(0, 4) / 4),
};
const POINTED = {
  level: (dice) => (dice.chance(10) ? dice.pick(AWKWARD) : dice.between(-2, 8) / 2),
  code: (dice) => dice.pick(["P1", "P1", "P2", "p1", "U'3", "é", null]),
};

/** Times lie on a half-second grid, so that bounds coincide; in some containers they miss it by a tick. */
function clockOf(dice, ticksPerSecond, origin) {
  const isJittery = dice.chance(25);
  return (step) => origin + (BigInt(step) * ticksPerSecond) / 2n + BigInt(isJittery ? dice.between(-1, 1) : 0);
}

function samplesOf(dice, clock, steps, nextValue, isPlain) {
  const most = isPlain || dice.chance(85) ? 99 : dice.between(0, 2);
  const [first, last] = [dice.pick([0, 0, 0, 2, -3]), steps + dice.pick([0, 0, 0, -2, 3])];
  const samples = [];
  let value = 0;
  for (let step = first, start = clock(step); step < last && samples.length < most; ) {
    step = Math.min(last, step + dice.pick([1, 1, 2, 2, 3, 4, 7]));
    const end = clock(step);
    value = dice.chance(15) ? value : nextValue(dice, value);
    if (dice.chance(5)) samples.push([start, start - BigInt(dice.between(0, 1)), 99]);
    if (!dice.chance(8)) samples.push([start, end, dice.chance(6) ? dice.pick(AWKWARD) : value]);
    start = end;
  }
  return samples;
}

/** Few samples and hardly a gap, so that dozens of such channels often all have data. */
function fewSamplesOf(dice, clock, steps, nextValue) {
  const inner = new Set(dice.several(0, 3, () => dice.between(1, steps - 1)));
  const bounds = [0, ...[...inner].sort((a, b) => a - b), steps].map(clock);
  return bounds.slice(1).map((end, index) => [bounds[index], end, dice.chance(1) ? dice.pick(AWKWARD) : nextValue()]);
}

/** The first container has every channel and tag, so that no selector is an error and no filter rejects all. */
function containerOf(dice, index, ticksPerSecond, epoch) {
  const isPlain = index === 0;
  const clock = clockOf(dice, ticksPerSecond, epoch + BigInt(dice.between(0, 3)) * ticksPerSecond);
  const steps = dice.between(16, 44);
  const start = clock(0);
  const present = (all) => Object.entries(all).filter(() => isPlain || dice.chance(93));
  const readingsOf = (next) =>
    dice
      .several(isPlain ? 4 : 0, 10, () => clock(dice.between(-1, steps + 1)))
      .flatMap((at) => dice.several(1, dice.chance(25) ? 3 : 1, () => [at, next(dice)]));
  const channels = [
    ...[...present(SAMPLED), ...(dice.chance(20) ? [["a", SAMPLED.b]] : [])].map(([name, next]) => ({
      name,
      samples: samplesOf(dice, clock, steps, next, isPlain),
    })),
    ...present(POINTED).map(([name, next]) => ({ name, readings: readingsOf(next) })),
    ...quantityChannels(dice, isPlain, {
      samples: (next) => ({ samples: samplesOf(dice, clock, steps, next, isPlain) }),
      few: (next) => ({ samples: fewSamplesOf(dice, clock, steps, next) }),
      readings: (next) => ({ readings: readingsOf(next) }),
    }),
  ];
  const ids = dice.chance(50) ? (place) => place + 1 : (place) => 99 - place;
  return {
    id: index + 1,
    span: [start, !isPlain && dice.chance(10) ? start : clock(steps)],
    tags: Object.fromEntries(
      present({
        brand: isPlain ? "Seat" : dice.pick(["Seat", "Audi", "seat"]),
        load: isPlain ? "2" : dice.pick(["1", "2.5", "-1", "0", "3", "heavy", "NaN", ""]),
        built: dice.pick(["2019-05-01", "2021-01-01T00:00:00Z", "2023-11-30", "unknown"]),
      }),
    ),
    metrics: {
      mass: dice.pick([1, 2, 2.5, 4, 0, null, Number.NaN]),
      seen: dice.pick(MOMENTS),
      logged: dice.pick(MOMENTS),
    },
    channels: channels.map((channel, place) => ({ id: ids(place), ...channel })),
  };
}

export function fleetOf(dice, size) {
  const timeUnit = dice.pick(["us", "ns"]);
  const ticksPerSecond = timeUnit === "us" ? 1_000_000n : 1_000_000_000n;
  // In nanoseconds, the odd ticks are beyond what a double can hold.
  const epoch = dice.chance(70) ? 1_700_000_000n * ticksPerSecond + 123_457n : 0n;
  return {
    timeUnit,
    ticksPerSecond,
    aliases: { doubled: { name: "b", factor: 2 } },
    containers: Array.from({ length: size }, (_, index) => containerOf(dice, index, ticksPerSecond, epoch)),
  };
}

/** Writes the fleet's silver tables, and gives their folder. */
export async function writeTables({ containers, aliases }, writer = "DuckDB") {
  // An infinity would show in the min and max of pyarrow's files, and so give away that not all values are finite.
  const stored = (value) => (writer.startsWith("pyarrow") && Math.abs(value) === Infinity ? Number.NaN : value);
  const channels = containers.flatMap(({ id, channels }) => channels.map((each) => [[id, each.id], each]));
  const ids = "container_id BIGINT, channel_id INT";
  const folder = await writeSilver({
    container_metrics: table(
      "container_id BIGINT, start_ts BIGINT, stop_ts BIGINT, mass DOUBLE, seen TIMESTAMPTZ, logged TIMESTAMP",
      containers.map(({ id, span, metrics }) => [id, ...span, metrics.mass, metrics.seen, metrics.logged]),
    ),
    container_tags: table(
      "container_id BIGINT, key VARCHAR, value VARCHAR",
      containers.flatMap(({ id, tags }) => Object.entries(tags).map((tag) => [id, ...tag])),
    ),
    channel_metrics: table(
      `${ids}, channel_name VARCHAR, data_key VARCHAR, unit VARCHAR`,
      channels.map(([key, { name, unit }]) => [...key, name, "bus", unit]),
    ),
    channel_tags: table(
      `${ids}, key VARCHAR, value VARCHAR`,
      channels.flatMap(([key, { taggedUnit }]) => (taggedUnit ? [[...key, "unit", taggedUnit]] : [])),
    ),
    channel_states: table(
      `${ids}, value DOUBLE, label VARCHAR`,
      channels.flatMap(([key, { states = [] }]) => states.map((state) => [...key, ...state])),
    ),
    // Latest first: nothing may rely on the stored order.
    channels: table(
      `${ids}, tstart BIGINT, tend BIGINT, value DOUBLE`,
      channels
        .flatMap(([key, { samples = [] }]) => samples.map(([start, end, value]) => [...key, start, end, stored(value)]))
        .reverse(),
    ),
    poi_channels: table(
      `${ids}, "timestamp" BIGINT, value_double DOUBLE, value_string VARCHAR`,
      channels.flatMap(([key, { readings = [] }]) =>
        readings.map(([at, value]) => [
          ...key,
          at,
          ...(typeof value === "string" ? [null, value] : [stored(value), null]),
        ]),
      ),
    ),
    channel_mapping: table(
      "channel_alias VARCHAR, source_channel VARCHAR, data_key VARCHAR, priority INT, source_unit VARCHAR, target_unit VARCHAR",
      Object.entries(aliases).map(([alias, { name }]) => [alias, name, "bus", 1, alias, "base"]),
    ),
    unit_conversion: table("group_id VARCHAR, unit VARCHAR, conversion_factor DOUBLE", [
      ["all", "base", 1],
      ...Object.entries(aliases).map(([alias, { factor }]) => ["all", alias, factor]),
    ]),
  });
  return WRITERS[writer](folder);
}
