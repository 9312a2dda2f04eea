import { describe, expect, it } from "vitest";
import { interpret } from "./interpret.js";

// x:  1 1 3 3 2 2 . . 5 5      y:  . 10 10 10 10 20 20 20 20 20      (a column is a second)
const ticks = (rows) => rows.map((row) => [...row.slice(0, -1).map(BigInt), row.at(-1)]);
const CHANNELS = {
  x: [
    [0, 2, 1],
    [2, 4, 3],
    [4, 4, 99],
    [4, 6, 2],
    [6, 7, Number.NaN],
    [8, 10, 5],
  ],
  y: [
    [1, 5, 10],
    [5, 10, 20],
  ],
};
const FLEET = {
  ticksPerSecond: 1n,
  containers: [
    {
      id: 1,
      span: [0n, 10n],
      tags: { load: "2.5", brand: "Seat" },
      channels: [
        ...Object.entries(CHANNELS).map(([name, rows], id) => ({ id, name, samples: ticks(rows) })),
        {
          id: 2,
          name: "p",
          readings: ticks([
            [3, 7],
            [3, 4],
            [9, 1],
          ]),
        },
      ],
    },
  ],
};

const resultOf = (source) =>
  interpret(
    `signal x = channel("x")\nsignal y = channel("y")\nsignal p = point_channel("p")\n${source}`,
    FLEET,
  ).results.at(-1);

describe("the reference interpreter", () => {
  it.each([
    ["x + y", "1-2:11 2-4:13 4-5:12 5-6:22 8-10:25"],
    ["1 / (x - 3)", "0-2:-0.5 4-6:-1 8-10:0.5"],
    ["coalesce(x, tag.load)", "0-2:1 2-4:3 4-6:2 6-8:2.5 8-10:5"],
    ["if(x > 2 or y > 10, 1, 0)", "1-2:0 2-4:1 4-5:0 5-6:1 6-8:1 8-10:1"],
    ["diff(x)", "0-2:0 2-4:2 4-6:-1 8-10:0"],
    ["tumbling_mean(x, 4s)", "0-4:2 4-6:2 8-10:5"],
    ["running_integral(x, 3s)", "0-3:0 3-6:5 8-10:12"],
    ["hold(x, 1s)", "0-2:1 2-4:3 4-7:2 8-10:5"],
  ])("gives the samples of %s", (expression, expected) => {
    const { samples } = resultOf(`signal s = ${expression} { persist: true }`);
    expect(samples.map(({ start, end, value }) => `${start}-${end}:${value}`).join(" ")).toBe(expected);
  });

  it.each([
    ["x > 1", "2-6 8-10"],
    ["not min_duration(x > 1, 3s)", "0-2 8-10"],
    ["merge_gaps(x > 1, 2s)", "2-6 8-10"],
    ["debounce(x > 1, 3s)", "2-10"],
    ["complete(x > 2)", "2-4"],
    ["latch(x == 3, x == 5)", "2-6"],
    ["sequence(y > 0, windows(4s))", "1-8 1-10"],
    ["from_until(changes(x), points(p))", "2-3 8-9"],
    ["keep(windows(5s), max(x - mean(x)) > 1)", "5-10"],
  ])("gives the instances of %s", (expression, expected) => {
    const { instances } = resultOf(`event e = ${expression}`);
    expect(instances.map(({ start, end }) => `${start}-${end}`).join(" ")).toBe(expected);
  });

  it.each([
    ["mean(x)", [10 / 5, 12 / 3]],
    ["percentile(x, 40%)", [1, 5]],
    ["increase(y)", [0, 10]],
    ["count(x)", [3, 2]],
    ["first_value(p) * 10 + last_value(p)", [47, 11]],
    ["min(where(x, y > 10))", [null, 2]],
  ])("measures %s in each instance", (measure, expected) => {
    const { rows } = resultOf(`event e = windows(5s)\nstats s during e { measures: { m: ${measure} } }`);
    expect(rows.map(({ value }) => value)).toEqual(expected);
  });

  it.each([
    ["{ bins: 1..3 }", [2, 4], [6, 2]],
    ["{ bins: 1..3, closed: right }", [4, 2], [6, 2]],
    ["{ bins: 1..3, weight: integral(y) / 10 }", [1, 5], [6, 4]],
    ["{ bins: 1..3, weight: increase(y) }", [0, 10], [10, 0]],
    ["{ bins: 1..3, weight: sum(y) }", [10, 40], [50, 20]],
  ])("bins x with %s", (properties, expected, inAndOut) => {
    const { bins, totals } = resultOf(`histogram h of x ${properties}`);
    expect([bins.map(({ value }) => value), totals]).toEqual([expected, inAndOut]);
  });
});
