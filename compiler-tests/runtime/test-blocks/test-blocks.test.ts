// The comparer behind `mda test`. All expectations stand in one test block, which takes one run.
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { test } from "../../../src/index.js";
import { agree } from "../../../src/language/test-blocks/compare.js";
import { mda } from "../../support/cli.js";
import { folderWith } from "../../support/environment.js";

const OPENING = `
signal x = channel("x")
signal absent = channel("absent")
signal reading = point_channel("reading")
signal code = point_channel("code", type: string)
event high = x > 2
event never = x > 200
event coded = points(code)
histogram bins of x { bins: [0, 2, 10, 20] }
histogram map of x, x * 2 { x_bins: [0, 2, 10], y_bins: [0, 1, 20] }
stats per_high of x during high { statistics: [min, max], measures: { seconds: duration(), none: max(absent) } }
stats per_never of x during never { statistics: [max] }
stats whole of x { statistics: [min] }
values at_code of x, code at coded
test "t" {
  given x = [(0s, 1s, 0), (1s, 3s, 5), (4s, 6s, 7)]
  given reading = [(1s, 0), (2s, 5)]
  given code = [(2s, "5"), (3.5s, "P1")]`;

/** For each subject: what is right, worked out from the samples above, and then what is wrong. */
const EXPECTATIONS = {
  "max(x)": ["7", "7.0000001", "-7", "inf", "-inf", "null", '"7"', "true", "[7]", "{ max: 7 }"],
  "min(x)": ["0", "0.00000001", "inf", "null", "false", '""', "[]"],
  "max(absent)": ["null", "0", "inf", "false", '""', '"null"', "[]"],
  "duration(x > 2)": ["4s", "4ms", "4000"],
  "(max(x) > 1)": ["true", "false", "1", "null", '"true"'],
  "(max(x) > 9)": ["false", "true", "0", "null"],
  "(max(absent) > 1)": ["null", "false", "true"],
  x: [
    "[(0s, 1s, 0), (1s, 2s, 5), (2s, 3s, 5), (3s, 4s, null), (4s, 6s, 7)]",
    "[(0s, 1s, 0), (1s, 3s, 5), (4s, 6s, 7.0000001)]",
    "[(0s, 1s, 0), (1s, 3s, 5), (4s, 6s, inf)]",
    "[(0s, 1s, null), (1s, 3s, 5), (4s, 6s, 7)]",
    "[(0s, 1s, 0), (1s, 3s, 5), (3s, 4s, 0), (4s, 6s, 7)]",
    "[(0s, 1s, 0), (1s, 4s, 5), (4s, 6s, 7)]",
    "[(0s, 1s, 0), (1s, 3s, 5), (4s, 6.000001s, 7)]",
    "[(0s, 1s, 0), (1s, 3s, 5)]",
    "[]",
  ],
  "x.where(x > 6)": ["[(4s, 6s, 7)]", "[(4s, 6s, inf)]", "[(4s, 5s, 7), (5s, 6s, inf)]"],
  absent: ["[]", "[(0s, 6s, 0)]"],
  "(x > 2)": [
    "[(0s, 1s, false), (1s, 3s, true), (4s, 6s, true)]",
    "[(0s, 1s, true), (1s, 3s, true), (4s, 6s, true)]",
    "[(0s, 1s, null), (1s, 3s, true), (4s, 6s, true)]",
    "[(0s, 1s, false), (1s, 3s, true), (3s, 4s, false), (4s, 6s, true)]",
  ],
  high: [
    "[(1s, 3s), (4s, 6s)]",
    "[(1s, 3s)]",
    "[(1s, 6s)]",
    "[(1.000001s, 3s), (4s, 6s)]",
    "[(1s, 2s), (2s, 3s), (4s, 6s)]",
    "[(1s, 3s), (1s, 3s), (4s, 6s)]",
    "[(3s, 1s), (4s, 6s)]",
    "[]",
  ],
  never: ["[]", "[(0s, 0s)]", "[(0s, 6s)]"],
  "windows(3s)": ["[(0s, 3s), (3s, 6s)]", "[(0s, 6s)]", "[(0s, 3s)]"],
  coded: ["[2s, 3.5s]", "[2s]", "[2s, 2s, 3.5s]", "[2s, 3.500001s]", "[]"],
  reading: [
    "[(1s, 0), (2s, 5)]",
    "[(1s, 5), (2s, 0)]",
    "[(1s, null), (2s, 5)]",
    "[(1s, 0), (2s, inf)]",
    "[(1s, 0), (2s, 5), (2s, 5)]",
    "[]",
  ],
  code: [
    '[(2s, "5"), (3.5s, "P1")]',
    '[(2s, "5"), (3.5s, "p1")]',
    '[(2s, "5.0"), (3.5s, "P1")]',
    '[(2s, "5")]',
    '[(2s, "5"), (3s, "P1")]',
  ],
  bins: [
    "[1, 4, 0]",
    "[4, 1, 0]",
    "[1, 4]",
    "[1, 4, 0, 0]",
    "[1, 4, null]",
    "[inf, inf, inf]",
    '[1, "4", 0]',
    "[true, 4, false]",
    "[]",
    "5",
  ],
  map: ["[[1, 0], [0, 4]]", "[[1, 0], [4, 0]]", "[1, 0, 0, 4]", "[[1, 0]]", "[[1, 0], [0, inf]]", "[[], []]"],
  per_high: [
    "[{ x: { min: 5, max: 5 }, seconds: 2, none: null }, { x: { max: 7 } }]",
    "[{ x: { max: 7 } }, { x: { max: 5 } }]",
    "[{ x: { max: 5 } }]",
    "[{}, {}, {}]",
    "[{ x: { max: inf } }, {}]",
    "[{ x: { max: null } }, {}]",
    "[{ x: 5 }, {}]",
    "[{ x: { mean: 5 } }, {}]",
    "[{ x: { mean: null } }, {}]",
    "[{ misspelt: null }, {}]",
    "[{ seconds: 3 }, {}]",
    "[{ seconds: {} }, {}]",
    "[{ none: 0 }, {}]",
    "[]",
  ],
  per_never: ["[]", "[{}]", "{}", "null"],
  whole: ["[{ x: { min: 0 } }]", "[{ x: { min: null } }]", "{ x: { min: 0 } }", "[]"],
  at_code: [
    '[{ x: 5, code: "5" }, { x: null, code: "P1" }]',
    "[{ code: 5 }, {}]",
    '[{ x: "5" }, {}]',
    "[{}, { x: 0 }]",
    "[{}, { code: null }]",
    '[{ x: 5, code: "5" }]',
  ],
};

const clause = (subject, value) => `expect ${subject} = ${value}`;
const fileWith = (lines) => join(folderWith({ "t.mda": `${OPENING}\n${lines.join("\n")}\n}` }), "t.mda");

describe("an expectation in a test block", () => {
  let failed;
  beforeAll(async () => {
    const lines = Object.entries(EXPECTATIONS).flatMap(([subject, values]) =>
      values.map((value) => clause(subject, value)),
    );
    const [{ failures }] = await test(fileWith(lines));
    expect(failures.filter(({ message }) => !message.includes("is not as expected"))).toEqual([]);
    const firstLine = OPENING.split("\n").length + 1;
    failed = failures.map(({ position }) => lines[position.line - firstLine]);
  });

  it.each(Object.entries(EXPECTATIONS))("of %s holds for its value alone", (subject, [right, ...wrong]) => {
    expect([right, ...wrong].filter((value) => !failed.includes(clause(subject, value)))).toEqual([right]);
  });
});

describe("a test block", () => {
  it.each([
    ["absent = [(4s, 0s, 7)]", "MDA207: An expected sample ends before it starts"],
    ["x = [(0s, 1s, 0), (1s, 3s, 5), (4s, 6s, 7), (0s, 6s, null)]", "MDA207: Expected samples must not overlap"],
    ["max(x) = 7%", "MDA202: A result is never a percentage"],
    ["per_high = [{ seconds: 2% }, {}]", "MDA202: A result is never a percentage"],
    ["max(x) = @2024-01-01", "MDA202: A result is never a date"],
    ['x = [(0s, 1s, "0")]', "MDA202: Expected a list of (start, end, number)"],
    ["code = [(2s, 5)]", "MDA202: Expected a list of (instant, string)"],
    ["(x > 2) = [(0s, 1s, 0)]", "MDA202: Expected a list of (start, end, boolean)"],
    ["high = [(1, 3), (4, 6)]", "MDA202: Expected a list of (start, end)"],
  ])("refuses `expect %s`", (text, message) => expect(test(fileWith([`expect ${text}`]))).rejects.toThrow(message));

  it("tells late times apart by a nanosecond", async () => {
    const source = `signal x = channel("x")
      test "right" { given x = [(0s, 17280000.000000001s, 1)]\n expect (x > 0) = [(0s, 17280000.000000001s)] }
      test "wrong" { given x = [(0s, 17280000.000000001s, 1)]\n expect (x > 0) = [(0s, 17280000s)] }`;
    const config = { query_engine: { time_unit: "ns" } };
    const results = await test(join(folderWith({ "t.mda": source }), "t.mda"), { config });
    expect(results.map(({ passed }) => passed)).toEqual([true, false]);
    expect(results[1].failures[0].message).toContain("actual: [(0s, 17280000.000000001s)]");
  });

  it("fails the command, which shows both values", async () => {
    const { status, stdout } = await mda(["test", fileWith(["expect max(x) = inf"])]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^FAILED[\s\S]*expected: inf\s+actual: 7\n/)]);
  });

  it("would fail on a result that is not finite, unless it expected that very edge of a bin", () => {
    for (const result of [Number.NaN, Infinity, -Infinity]) {
      expect([0, 5, Number.MAX_VALUE, null, -result].filter((expected) => agree(expected, result))).toEqual([]);
      expect(agree(result, result)).toBe(!Number.isNaN(result));
    }
  });
});
