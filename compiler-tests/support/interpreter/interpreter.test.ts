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

const SIGNALS = 'signal x = channel("x")\nsignal y = channel("y")\nsignal p = point_channel("p")\n';
const resultOf = (source) => interpret(SIGNALS + source, FLEET).results.at(-1);

/** With a second container of 2 s, in which x is 9, and which has nothing else. */
const TWO = {
  ...FLEET,
  containers: [
    ...FLEET.containers,
    { id: 2, span: [0n, 2n], tags: {}, channels: [{ id: 0, name: "x", samples: ticks([[0, 2, 9]]) }] },
  ],
};

describe("the reference interpreter", () => {
  it.each([
    ["x + y", "1-2:11 2-4:13 4-5:12 5-6:22 8-10:25"],
    ["1 / (x - 3)", "0-2:-0.5 4-6:-1 8-10:0.5"],
    ["coalesce(x, tag.load)", "0-2:1 2-4:3 4-6:2 6-8:2.5 8-10:5"],
    ["if(x > 2 or y > 10, 1, 0)", "1-2:0 2-4:1 4-5:0 5-6:1 6-8:1 8-10:1"],
    ["diff(x)", "0-2:0 2-4:2 4-6:-1 8-10:0"],
    ["tumbling_mean(x, 4s)", "0-4:2 4-6:2 8-10:5"],
    ["running_integral(x, 3s)", "0-3:0 3-6:5 8-10:12"],
    ["lookup2(x, y, [1, 3], [0, 20], [[0, 2], [4, 10]])", "1-2:1 2-4:7 4-5:4 5-6:6 8-10:10"],
    ["round(gps_distance(x, x * 0))", "0-2:0 2-4:222390 4-6:111195 8-10:0"],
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
    ["around(x > 1, -3s, 4s)", "-1-6 5-12"],
    ["peaks(x, 1)", "2-2"],
    ["peaks(x, 1.5)", ""],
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
    ["time_of_max(x) * 10 + time_of_min(x)", [20, 30]],
    ["damage(x, 2)", [9, 9]],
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

  it.each([
    ["always(x < 4)", "", "passed failed", false],
    ["always(x > 0)", "", "passed inconclusive", true],
    ["always(x > 0)", "{ inconclusive: fail }", "passed inconclusive", false],
    ["eventually(x > 4)", "{ threshold: 50% }", "failed passed", true],
    ["eventually(y > 30 and x > 0)", "", "inconclusive failed", false],
    ["max(x.where(x > 9)) > 0", "{ threshold: 0% }", "inconclusive inconclusive", false],
  ])("judges %s %s in each instance", (test, properties, expected, isPassed) => {
    const source = `${SIGNALS}event e = windows(5s)\ncheck c for each e = ${test} ${properties}`;
    const { results, validations } = interpret(source, FLEET);
    expect(results[1].verdicts.map(({ verdict }) => verdict).join(" ")).toBe(expected);
    expect(validations).toMatchObject([{ isPassed }]);
  });

  it.each([
    ["measures: { a: mean(x), b: mean(mean(x)), c: median(x, resolution: 2) }", "4,5.875,2"],
    ["by: { k: tag.brand }, measures: { a: count(p), b: sum(max(x)), c: share(sum(x)) }", "Seat,3,5,0.55 ,0,9,0.45"],
    ["by: { k: y > 10 }, measures: { a: sum(x), b: count(x > 1), c: increase(x) }", "false,5,1,1 true,5,1,0"],
    ["by: { k: bin(x, [1, 3, 5], closed: right) }, measures: { a: duration(y > 10) }", "1,3,1 3,5,2"],
    ["by: { k: metric.container_id, l: x > 2 }, measures: { a: share(duration()) }", "1,false,0.5 1,true,0.5 2,true,1"],
    ["by: { k: bin(x, 1..4) }, measures: { a: count(p) }, bottom: 1", "1,2,0"],
    ["by: { k: bin(tag.load, 0..4 by 2) }, measures: { a: -max(y) }, top: 1", "2,4,-20"],
  ])("summarises { %s }", (properties, expected) => {
    const [{ rows }] = interpret(`${SIGNALS}summary s { ${properties} }`, TWO).summaries;
    expect(rows.map((row) => Object.values(row).join()).join(" ")).toBe(expected);
  });

  it.each([
    ["week(@2021-01-03T23:30:00Z)", "2020-W53"],
    ['week(@2021-01-03T23:30:00Z, time_zone: "Europe/Berlin")', "2021-W01"],
    ["week(@2024-12-30)", "2025-W01"],
    ['month(@2024-03-01T04:59:59Z, time_zone: "America/New_York")', "2024-02"],
  ])("names the period %s", (key, expected) => {
    const [{ rows }] = interpret(`summary s { by: { k: ${key} }, measures: { a: duration() } }`, FLEET).summaries;
    expect(rows).toEqual([{ k: expected, a: 10 }]);
  });
});
