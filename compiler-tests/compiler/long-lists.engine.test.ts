import { expect, it } from "vitest";
import { describeOnEngine } from "../support/environment.js";
import { interpret } from "../support/interpreter/interpret.js";
import { faultsOf } from "../support/random/cases.js";

const listOf = (length, itemAt) => `[${Array.from({ length }, (_, n) => itemAt(n)).join(", ")}]`;
const uneven = (n) => (n - 100 + (n % 3) / 4) / 8;
const SECOND = 1_000_000n;

// Below the table, on its first point, between points, on inner points, on its last point, above it, and no data.
const VALUES = [-1e308, -12.5, -12.4, -0, 0.03125, 0.1875, 3, 100.3, uneven(4095), uneven(4999), 612.5, 1e308, null];

function container(id, tags, mass) {
  const samples = VALUES.map((value, n) => [BigInt(n) * SECOND, BigInt(n + 1) * SECOND, value]);
  // The span ends before the samples do.
  const channels = [
    { id: 1, name: "a", samples },
    { id: 2, name: "b", samples: [[0n, 9n * SECOND, id * 7.5]] },
    { id: 3, name: "code", readings: ["c7", "c'x", "C7", "c999"].map((text, n) => [BigInt(n) * SECOND, text]) },
  ];
  return { id, span: [0n, 10n * SECOND], tags, metrics: { mass }, channels };
}

const fleet = {
  timeUnit: "us",
  ticksPerSecond: SECOND,
  aliases: { doubled: { name: "b", factor: 2 } },
  containers: [
    container(1, { site: "north" }, 2),
    container(2, { site: "south" }, 40.1),
    container(3, {}, 3),
    container(4, { site: "north" }, null),
  ],
};

const SOURCE = `
param xs = ${listOf(5000, uneven)}
param ys = ${listOf(5000, (n) => ((n * 37) % 101) - 50)}
param other_xs = ${listOf(4096, (n) => n / 2 - 20)}
param other_ys = ${listOf(4096, (n) => n % 7)}
param texts = ${listOf(1000, (n) => (n === 0 ? '"north", "c\'x"' : `"c${n}"`))}
signal a = channel("a")
signal b = channel("b")
signal code = point_channel("code", type: string)
containers where lookup(metric.mass, xs, ys) > -99

signal curve = lookup(a, xs, ys) { persist: true }
signal other_curve = lookup(a, other_xs, other_ys) { persist: true }
signal nested = lookup(curve + b, other_xs, other_ys) { persist: true }
event listed = a in xs
event listed_too = a in other_xs
event coded = code in texts
histogram spread of curve { bins: ${listOf(200, (n) => n / 2 - 50.01 + (n % 3) / 16)} }
stats summary of curve { statistics: [min, mean, p50], measures: { top: lookup(max(b), xs, ys), fixed: lookup(3.3, xs, ys) } }

event north = tag.site == "north"
signal in_north = b.where(tag.site in texts) { persist: true }
signal unclipped = curve.where(max(b) < 10) { persist: true }
histogram at_north of b during north { bins: [0, 10, 20], weight: integral(b.where(metric.mass < 3)) }
stats times { measures: { seconds: duration(tag.site != "north"), count: count(north) } }`;

describeOnEngine("long lists and per-container conditions", () => {
  const { results } = interpret(SOURCE, fleet);
  const resultOf = (name, id) => results.find((each) => each.name === name && each.container === id);

  it("mean to the interpreter what reasoning says", () => {
    expect([...new Set(results.map((each) => each.container))]).toEqual([1, 2, 3]);
    // The table starts with (-12.5, -50) and (-12.34375, -13), and its last result is 4999 * 37 mod 101 - 50.
    const curve = resultOf("curve", 1).samples.map(({ value }) => value);
    expect([curve[0], curve[1], curve.at(-1)]).toEqual([-50, -50, -18]);
    expect(curve[2]).toBeCloseTo(-50 + (37 * 0.1) / 0.15625, 9);
    expect([1, 2, 3].map((id) => resultOf("in_north", id).samples.length)).toEqual([1, 0, 0]);
    expect([1, 2, 3].map((id) => resultOf("unclipped", id).samples.length)).toEqual([12, 0, 0]);
    expect([1, 2, 3].map((id) => resultOf("north", id).instances)).toEqual([
      [{ start: 0n, end: 10n * SECOND }],
      [],
      [],
    ]);
  });

  it("give the interpreter's results", async () => {
    expect(await faultsOf({ seed: 0, fleet, source: SOURCE, optimisations: {}, results })).toEqual([]);
  });
});
