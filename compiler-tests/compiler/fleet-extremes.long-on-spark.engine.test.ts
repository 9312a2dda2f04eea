// What the random programs leave out: values at the ends of the doubles, awkward text, and long series.
import fc from "fast-check";
import { expect, it } from "vitest";
import { describeOnEngine } from "../support/environment.js";
import { interpret } from "../support/interpreter/interpret.js";
import { faultsOf } from "../support/random/cases.js";

const SECOND = 1_000_000n;

function container({ tags = {}, ...series }, index) {
  const channels = Object.entries(series).map(([name, values], id) => ({
    id,
    name,
    samples: values.map((value, n) => [BigInt(n) * SECOND, BigInt(n + 1) * SECOND, value]),
  }));
  return { id: index + 1, span: [0n, channels[0].samples.at(-1)[1]], tags, metrics: {}, channels };
}

async function expectAsInterpreted(source, containers) {
  const aliases = { unused: { name: "x", factor: 1 } };
  const fleet = { timeUnit: "us", ticksPerSecond: SECOND, aliases, containers: containers.map(container) };
  const whole = `signal x = channel("x")\n${source}`;
  const faults = await faultsOf({ seed: 0, fleet, source: whole, optimisations: {}, ...interpret(whole, fleet) });
  expect(faults.map((fault) => fault.slice(0, 1000)).join("\n\n")).toBe("");
}

describeOnEngine("summaries and durability give the interpreter's results", () => {
  it("for a small spread on a large offset", () =>
    expectAsInterpreted(
      `summary s { measures: { pooled: std(x), of_tops: std(max(x)) } }
      summary t { by: { high: x > 1e6 + 1 }, measures: { pooled: std(x), doubled: std(x + delay(x, 1s)) } }`,
      [{ x: [1e6, 1e6 + 1, 1e6 + 2, 1e6 + 1] }, { x: [1e6 + 3, 1e6 + 3] }, { x: [1e6 + 1, 1e6 + 1] }],
    ));

  it("for values that lie on, or just beside, a multiple of the resolution", () => {
    const values = [
      0.3,
      0.1 + 0.2,
      0.7 - 0.4,
      -0.3,
      -0.1 - 0.2,
      0.57,
      1.15,
      -0,
      5e-324,
      -5e-324,
      4.35,
      1e15,
      1e308,
      -1e308,
    ];
    const measures = [0.1, 0.01, 0.05, 3].map(
      (step, n) => `m${n}: median(x, resolution: ${step}), n${n}: median(max(x), resolution: ${step})`,
    );
    return expectAsInterpreted(
      `summary s { by: { trip: metric.container_id }, measures: { ${measures} } }`,
      values.map((value) => ({ x: [value] })),
    );
  });

  it("for keys that differ only in case, blanks or the sign of zero, and in their order", () => {
    const texts = ["a", "a ", "A", "", "null", "é", "e\u0301", "\uFFFD", "😀", "it's", "1", "1.0", undefined];
    return expectAsInterpreted(
      `summary s { by: { text: tag.text, zero: max(x) * 0 }, measures: { n: count(tag.text), m: count(tag.text * 1) } }
      summary t { by: { text: tag.text }, measures: { seconds: duration() }, top: 11 }
      summary u { by: { zero: max(x) * 0 }, measures: { n: count(x) } }`,
      texts.map((text, n) => ({ x: [n % 2 ? 1 : -1], tags: text === undefined ? {} : { text } })),
    );
  });

  it("for positions at the poles, across the date line and on opposite sides", () =>
    expectAsInterpreted('signal metres = gps_distance(x, channel("lon")) { persist: true }', [
      {
        x: [48, 48, 48.001, 10, 10, 90, -90, 0, 0, 30, -30],
        lon: [8, 8, 8.001, 179.9, -179.9, 0, 0, 0, 180, 20, -160],
      },
    ]));

  it("for ranges at the ends of the doubles", () =>
    expectAsInterpreted(
      `rainflow r of x { range_bins: [0, 1e-300, 1, 1e300, inf], mean_bins: [-inf, 0, 1e300, inf] }
      stats s { measures: { damage: damage(x, 2) } }
      event tops = peaks(x, 0)
      event high = peaks(x, 1e300)`,
      [{ x: [0, 1e-320, 0, 2e-320, -0] }, { x: [1, 1e200, 2, 8e307, 0, 5] }, { x: [0, -0, 0, 1, -0, 0] }],
    ));

  it("for thousands of turning points", () => {
    const noise = (seed, numRuns, max) => fc.sample(fc.noBias(fc.integer({ min: -max, max })), { seed, numRuns });
    const ringUp = Array.from({ length: 2100 }, (_, n) => (n % 2 ? n : -n));
    return expectAsInterpreted(
      `rainflow r of x { range_bins: [0, 2, 5, 50, 500, 1000, 3000, inf], mean_bins: [-inf, -1, 0, 1, inf] }
      stats s { measures: { damage: damage(x, 3), peaks: count(peaks(x, 3)), high: count(peaks(x, 700)) } }`,
      [noise(1, 5000, 3), noise(2, 5000, 500), [...ringUp.toReversed(), ...ringUp]].map((x) => ({ x })),
    );
  });
});
