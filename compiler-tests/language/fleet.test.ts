import { describe, expect, it } from "vitest";
import { analyse, SIGNALS } from "../support/analysis.js";

const HEAD = `${SIGNALS}event fast = speed > 100\nevent jump = rising_edges(speed)\n`;
const problemsOf = (text) =>
  analyse(HEAD + text).diagnostics.map(({ code, message, fix }) => `${code} ${message} ${fix}`);

describe("mistakes in summaries, checks and durability", () => {
  it.each([
    ["summary s { by: { a: tag.a } }", /MDA206 This computes nothing/],
    ["summary s of speed { measures: { m: max(speed) } }", /MDA205 A summary has no inputs/],
    ["summary s { measures: { m: speed } }", /MDA202 .* one number per group/],
    ["summary s { measures: { m: tag.mass * max(speed) } }", /MDA202 .* a value for each container.* `sum\(…\)`/],
    ["summary s { measures: { m: damage(speed, 3) } }", /MDA202 .* a value for each container/],
    ["signal top = max(speed)\nsummary s { measures: { m: top } }", /MDA202 .* a value for each container/],
    ["summary s { measures: { m: median(speed) } }", /MDA205 .* needs a `resolution`.* `resolution: 1`/],
    ["summary s { measures: { m: median(speed, resolution: 0) } }", /MDA207 A resolution lies between/],
    ["summary s { measures: { m: percentile(speed, 101%, resolution: 1) } }", /MDA207 A percentile lies between/],
    ["summary s { measures: { m: last_value(speed) } }", /MDA202 .* cannot be pooled.* `mean\(last_value\(…\)\)`/],
    ["summary s { measures: { m: max(mean(max(speed))) } }", /MDA202 `max` needs a value for one container/],
    ["summary s { measures: { m: count(mean(max(speed)) > 1) } }", /MDA202 `count` needs a value for one container/],
    [
      "summary s { measures: { m: duration(speed > share(max(speed))) } }",
      /MDA202 `>` needs a value for one container/,
    ],
    ["summary s { by: { k: sum(1) }, measures: { m: duration() } }", /MDA202 A key cannot be a figure/],
    ["summary s { by: { k: speed }, measures: { m: duration() } }", /MDA202 A key must be .* `bin\(x/],
    ["summary s { by: { k: bin(speed, [2, 1]) }, measures: { m: duration() } }", /MDA208 Bin edges must rise/],
    ["summary s { by: { k: bin(speed, [1, 2]) }, measures: { K_upper: duration() } }", /MDA203 .* two columns/],
    ['summary s { measures: { "a b": duration() } }', /MDA207 `a b` becomes a column's name/],
    ["summary `a.b` { measures: { m: duration() } }", /MDA207 A summary's name becomes a table's/],
    ["summary s { measures: { m: duration() } }\nsummary S { measures: { m: max(rpm) } }", /MDA203 .* one table/],
    ["summary s { measures: { m: duration() }, top: 1, bottom: 1 }", /MDA206 .* not both/],
    ["summary s { measures: { m: duration() }, top: 1.5 }", /MDA207 `top` is a whole number/],
    [
      "summary s { by: { a: bin(speed, 0..1000), b: bin(rpm, 0..1001) }, measures: { m: duration() } }",
      /MDA214 .* at most 1,000,000 groups, but these keys make 1,001,000/,
    ],
    ['summary s { by: { k: day(tag.t, time_zone: "+02:00") }, measures: { m: duration() } }', /MDA207 .* time zone/],
    ['summary s { by: { k: day(tag.t, time_zone: "Mars/Base") }, measures: { m: duration() } }', /MDA207 .* time zone/],
    ['summary s { by: { k: day(tag.t, time_zone: "BST") }, measures: { m: duration() } }', /MDA207 .* time zone/],
    ["stats s { measures: { m: share(duration()) } }", /MDA205 `share` can stand only in a `summary`/],
    ["stats s { measures: { m: median(speed, resolution: 1) } }", /MDA205 `resolution` can stand only/],
    ["signal m = mean(max(speed))\nsummary s { measures: { m: m } }", /MDA202 The argument `x` of `mean`/],
    ["stats s of fast { statistics: [always] }", /MDA201 Unknown statistic/],
    ["check c for each fast = rpm > 1", /MDA202 .* `always\(…\)`/],
    ["check c for each jump = max(rpm) > 1", /MDA202 .* `around\(/],
    ["check c for each rpm > 1 = max(rpm) > 1", /MDA202 After `for each` stands the name of an event/],
    ["check c for each fast = max(rpm) > 1 { per_container: true }", /MDA206 There is no property/],
    ["event e = around(jump, 1s, 1s)", /MDA207 `until` must be later/],
    ["rainflow r of speed", /MDA206 .* needs `range_bins`/],
    ["rainflow r of speed, rpm { range_bins: [0, 1] }", /MDA205 .* one signal/],
    ["rainflow r of speed during fast { range_bins: [0, 1] }", /MDA103 .* takes no event.* `of x.where\(e\)`/],
    ["signal z = lookup2(speed, rpm, [0, 1], [0, 1, 2], [[1, 2], [3, 4]])", /MDA207 `rows` must hold 2 lists/],
    ["signal z = lookup2(speed, rpm, [0, 1], [1, 0], [[1, 2], [3, 4]])", /MDA207 `ys` must be in rising order/],
  ])("refuses %s", (text, expected) => {
    expect(problemsOf(text)).toEqual([expect.stringMatching(expected)]);
  });
});

it.each([
  "signal summary = rpm\nhistogram h of\n  summary during fast { bins: [0, 1] }",
  "param rainflow = 10\nhistogram h of rpm { bins: 0..\n  rainflow by 2 }",
  "signal each = rpm\nfor each in [1] { check `c${each}` = rpm > each }",
  "param pi = 3\nfn always(c) = c\nfn bin(x) = x * pi\ncheck c = always(bin(rpm) > 1)",
  "stats summary { measures: {\n summary: max(rpm)\n rainflow: min(rpm) } }",
])("still takes the new words as names: %s", (text) => {
  expect(problemsOf(text)).toEqual([]);
});

it("knows `pi` inside a function", () => {
  expect(problemsOf("fn radians(x) = x * pi / 180\ncheck c = radians(rpm) > 1")).toEqual([]);
});

describe("the hash of a summary", () => {
  const hashOf = (body) => {
    const { diagnostics, report } = analyse(`${HEAD}summary s ${body}`);
    expect(diagnostics).toEqual([]);
    return report.definitions.at(-1).hash;
  };
  const original = "{ by: { a: tag.a, b: bin(tag.b, [0, 1]), c: bin(rpm, [0, 1]) }, measures: { m: mean(speed) } }";

  it.each([
    ["mean(speed) }", "2 * share(max(speed)) / duration(), n: integral(speed) }, top: 3"],
    ["a: tag.a, b: bin(tag.b, [0, 1])", "x: bin(tag.b, [5, 6, 7]), y: tag.a"],
  ])("stays if %s becomes %s", (before, after) => {
    expect(hashOf(original.replace(before, after))).toBe(hashOf(original));
  });

  it.each([
    ["mean(speed)", "mean(rpm)"],
    ["mean(speed)", "std(speed)"],
    ["mean(speed)", "sum(speed)"],
    ["mean(speed)", "mean(mean(speed))"],
    ["tag.a", "tag.z"],
    ["bin(rpm, [0, 1])", "bin(rpm, [0, 2])"],
    ["bin(rpm, [0, 1])", "bin(rpm, [0, 1], closed: right)"],
    ["{ by", "during fast { by"],
  ])("changes if %s becomes %s", (before, after) => {
    expect(hashOf(original.replace(before, after))).not.toBe(hashOf(original));
  });
});
