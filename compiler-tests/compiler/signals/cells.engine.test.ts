import { expect, it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { Workspace } from "../../support/reports.js";
import { recording, writeFleet } from "../../support/silver.js";

/** The doubles on either side of `x`. */
function neighbours(x) {
  if (x === 0) return [-Number.MIN_VALUE, Number.MIN_VALUE];
  const [bits] = new BigInt64Array(Float64Array.of(x).buffer);
  return [...new Float64Array(BigInt64Array.of(bits - 1n, bits + 1n).buffer)];
}

const evenly = (first, step, count, places) =>
  Array.from({ length: count }, (_, n) => Number((first + n * step).toFixed(places)));

const EDGES = [
  evenly(0, 0.01, 101, 2),
  evenly(-0.35, 0.07, 30, 2),
  evenly(1e9, 0.001, 20, 3),
  evenly(1e15, 1, 9, 0),
  [-1e300, -3, 1e-300, 1 / 3, 2, 1e300],
  [0, 10, 20, 50, 60, 100],
];

describeOnEngine("a value on an edge, or next to one,", () => {
  it("is in the bin that comparing puts it in", async () => {
    const valuesOf = (edges) => [
      -1.7e308,
      1.7e308,
      ...edges.flatMap((edge) => [edge, ...neighbours(edge)]).toSorted((a, b) => a - b),
    ];
    const channels = EDGES.map((edges, n) => [`c${n}`, valuesOf(edges).map((value, t) => [t, t + 1, value])]);
    const data = await writeFleet([recording(1, { ...Object.fromEntries(channels), steady: [[0, 1000, 0]] })]);
    // The scan computes the first of each pair, and runs the second.
    const source = EDGES.map((edges, n) =>
      `histogram h${n} of channel("c${n}") { bins: [${edges}] }
histogram m${n} of channel("c${n}"), channel("steady") { x_bins: [${edges}], y_bins: [0, 1], closed: right }`.replaceAll(
        "e+",
        "e",
      ),
    ).join("\n");
    const facts = await new Workspace({ data }).facts(source);

    const amounts = (rows, prefix) =>
      rows.map((row) => [row[`${prefix}lower_bound`], row[`${prefix}upper_bound`], row.hist_value].join()).sort();
    // A bin holds one of its edges and a neighbour of each; the outer bin on the open side holds both edges.
    const expected = (outer) =>
      EDGES.flatMap((edges) =>
        edges.slice(1).map((upper, n) => [edges[n], upper, n === outer(edges) ? 4 : 3].join()),
      ).sort();
    expect(amounts(facts.histogram_fact, "")).toEqual(expected((edges) => edges.length - 2));
    expect(amounts(facts.histogram2d_fact, "x_")).toEqual(expected(() => 0));
  });
});
