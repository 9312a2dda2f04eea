import { join } from "node:path";
import { expect, it } from "vitest";
import { explain, test } from "../../src/index.js";
import { describeOnDuckDb, describeOnEngine, folderWith, remote } from "../support/environment.js";

// 72 signals are combined in three levels. Each has samples of 72 s, and starts a second after the one before it.
const [COUNT, LENGTH] = [72, 4];
const GAP = { signal: 20, sample: 2 };
const CELLS = `signal cells = [channel("c\${n}") for n in 1..${COUNT}]`;

const valueIn = (signal, sample) => ((signal * 37 + sample * 101) ** 2 % 97) + 1;
const samplesOf = (signal) =>
  Array.from({ length: LENGTH }, (_, sample) => sample)
    .filter((sample) => signal !== GAP.signal || sample !== GAP.sample)
    .map((sample) => [sample * COUNT + signal, (sample + 1) * COUNT + signal, valueIn(signal, sample)]);
const SIGNALS = Array.from({ length: COUNT }, (_, signal) => samplesOf(signal));

/** The signals' values in each second in which all have one. Some sample starts at each of these seconds. */
const SECONDS = Array.from({ length: LENGTH * COUNT }, (_, second) =>
  SIGNALS.map((samples) => samples.find(([start, end]) => start <= second && second < end)?.[2]),
).filter((values) => !values.includes(undefined));

const sum = (values) => values.reduce((total, value) => total + value, 0);
const fileOf = (source) => join(folderWith({ "a.mda": source }), "a.mda");

describeOnEngine("a function of many signals", () => {
  it("has the value of each moment, and a sample wherever one of theirs starts", async () => {
    const functions = {
      least: (values) => Math.min(...values),
      position_of_least: (values) => values.indexOf(Math.min(...values)) + 1,
      position_of_greatest: (values) => values.indexOf(Math.max(...values)) + 1,
    };
    const [definitions, expectations] = [[], []];
    for (const [name, compute] of Object.entries(functions)) {
      const [x, results] = [`${name}(cells)`, SECONDS.map(compute)];
      const bins = [results.filter((value) => value < 3), results.filter((value) => value >= 3)];
      definitions.push(
        `stats of_${name} { measures: { area: integral(${x}), sum: sum(${x}), count: count(${x}), low: duration(${x} < 3) } }`,
        `histogram time_${name} of ${x} { bins: [0, 3, inf] }`,
        `histogram pieces_${name} of ${x} { bins: [0, 3, inf], weight: sum(${x}) }`,
        `summary pooled_${name} { by: { low: ${x} < 3 }, measures: { area: integral(${x}), count: count(${x}) } }`,
      );
      const groups = bins.toReversed().filter(({ length }) => length > 0);
      expectations.push(
        `expect of_${name} = [{ area: ${sum(results)}, sum: ${sum(results)}, count: ${results.length}, low: ${bins[0].length} }]`,
        `expect time_${name} = [${bins.map(({ length }) => length)}]`,
        `expect pieces_${name} = [${bins.map(sum)}]`,
        `expect pooled_${name} = [${groups.map((values) => `{ area: ${sum(values)}, count: ${values.length} }`)}]`,
      );
    }
    const given = SIGNALS.map(
      (samples) => `[${samples.map(([start, end, value]) => `(${start}s, ${end}s, ${value})`)}]`,
    );
    const source = [CELLS, ...definitions, 'test "all" {', `given cells = [${given}]`, ...expectations, "}"].join("\n");
    const results = await test(fileOf(source), { remote });
    expect(results.map(({ failures }) => failures.map(({ message }) => message))).toEqual([[]]);
  });
});

describeOnDuckDb("the plan for a list", () => {
  it("names the list's items", async () => {
    const plan = await explain(fileOf(`${CELLS}\nevent low = least(cells) < 3`));
    expect(JSON.stringify(plan)).toContain("the samples of item 1 of cells, item 2 of cells");
  });
});
