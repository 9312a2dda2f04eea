// Cycles and peaks, against what PyPI's rainflow and SciPy answered. record-answers.py made the file.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { describeOnDuckDb, describeOnEngine } from "../../support/environment.js";
import { cyclesOf } from "../../support/interpreter/durability.js";
import { interpret } from "../../support/interpreter/interpret.js";
import { faultsOf } from "../../support/random/cases.js";

const [{ prominences }, ...SERIES] = readFileSync(new URL("answers.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const SECOND = 1_000_000n;
const startOf = (position) => BigInt(position) * SECOND;
/** Every seventh sample is followed by a gap, which must change nothing. */
const samplesOf = (values) =>
  values.map((value, n) => [startOf(n), startOf(n + 1) - (n % 7 === 3 ? SECOND / 2n : 0n), value]);

const fleet = {
  timeUnit: "us",
  ticksPerSecond: SECOND,
  aliases: { unused: { name: "x", factor: 1 } },
  containers: SERIES.map(({ values }, index) => ({
    id: index + 1,
    span: [0n, startOf(values.length)],
    tags: {},
    metrics: {},
    channels: [{ id: 1, name: "x", samples: samplesOf(values) }],
  })),
};

const EXPONENTS = [1, 2, 5];
const RANGES = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 40, 80, 160, 1000];
const MEANS = [-1000, -20, -2, -0.5, 0, 0.5, 2, 20, 1000];
const SOURCE = `signal x = channel("x")
rainflow spectrum of x { range_bins: [${RANGES}] }
rainflow matrix of x { range_bins: [${RANGES}], mean_bins: [${MEANS}] }
stats wear { measures: { ${EXPONENTS.map((n) => `d${n}: damage(x, ${n})`)} } }
${prominences.map((each, index) => `event peaks${index} = peaks(x, ${each})`).join("\n")}`;

const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

/** One of the interpreter's results, with the peers' numbers in the place of its own. */
function asPeersSay(result) {
  const { cycles, peaks } = SERIES[result.container - 1];
  if (result.kind === "event") {
    const starts = peaks[result.name.replace("peaks", "")].map(startOf);
    return { ...result, instances: starts.map((start) => ({ start, end: start })) };
  }
  if (result.kind === "stats") {
    const damage = (exponent) => total(cycles.map(([range, , count]) => count * range ** exponent));
    return { ...result, rows: result.rows.map((row, index) => ({ ...row, value: damage(EXPONENTS[index]) })) };
  }
  const countIn = ([low, high, lowMean = -Infinity, highMean = Infinity]) =>
    total(
      cycles.map(([range, mean, n]) => (low <= range && range < high && lowMean <= mean && mean < highMean ? n : 0)),
    );
  return { ...result, bins: result.bins.map((bin) => ({ ...bin, value: countIn(bin.bounds) })) };
}

const { results } = interpret(SOURCE, fleet);

describeOnDuckDb("the interpreter", () => {
  it.each(SERIES)("counts the cycles of $name as the package rainflow does", ({ values, cycles }) => {
    const halves = (each) => each.flatMap(([range, mean, count]) => Array(count * 2).fill(`${range} ${mean}`)).sort();
    const found = cyclesOf({ samples: values.map((value) => ({ value })) });
    expect(halves(found.map(({ range, mean, count }) => [range, mean, count]))).toEqual(halves(cycles));
  });

  it("finds the peaks that SciPy finds, and bins the cycles", () => {
    const exact = results.filter(({ kind }) => kind !== "stats");
    expect(exact).toHaveLength(SERIES.length * (prominences.length + 2));
    expect(exact).toEqual(exact.map(asPeersSay));
  });
});

describeOnEngine("rainflow, damage and peaks", () => {
  it("give the answers of the package rainflow and of SciPy", async () => {
    const each = { seed: 0, fleet, source: SOURCE, optimisations: {}, results: results.map(asPeersSay) };
    expect((await faultsOf(each)).join("\n\n")).toBe("");
  });
});
