import { describe, expect, it } from "vitest";
import { idOfName } from "../../src/language/ir/hash.js";
import { analyse, SIGNALS } from "../support/analysis.js";

/** The hash of the last definition. */
function hashOf(text, options) {
  const { report, diagnostics } = analyse(SIGNALS + text, options);
  expect(diagnostics).toEqual([]);
  return report.definitions.at(-1).hash;
}

const BINS = "{ bins: [0, 10, 20] }";
const FAST = "event fast = speed > 100\n";

describe("a definition's hash", () => {
  // These record what is stored in users' tables. If one changes, every user recomputes everything.
  it.each([
    ["event e = rpm > 2000", -1202506350233132777n],
    ["event e = container", 7308523866100140455n],
    ["event e = sequence(rpm > 1 and speed < 2, windows(1min), max_overlap: 1s)", -4749591227655456741n],
    [`${FAST}histogram h of rpm during fast { bins: [0, 0.1, inf] }`, 1149369388504259380n],
    ["histogram h of rpm, speed { x_bins: 0..2, y_bins: 0..2, weight: integral(speed) / 3600 }", -5395302497249660762n],
    [
      `${FAST}stats s of rpm during fast { statistics: [min, p95], measures: { km: integral(speed) } }`,
      -3213175585932746604n,
    ],
    ["event p = changes(rpm)\nvalues v of speed at p", 1128821800482199075n],
    ['signal s = rpm / tag.ratio + alias("a") { persist: true }', 5130000511134779401n],
    ["check c = rpm in [1, 2]", -3670105366208633473n],
  ])("is pinned: %j", (text, hash) => {
    expect(hashOf(text)).toBe(hash);
  });

  it.each([
    ["the name", "event a = rpm > 1", "event b = rpm > 1"],
    ["comments and layout", "event a = rpm > 1", "/// Said.\nevent a =\n  (rpm  > 1) // so"],
    ["attributes", "event a = rpm > 1", 'event a = rpm > 1 { attributes: { k: "v" } }'],
    ["the spelling of a number", "event a = rpm > 2000", "event a = rpm > 2.0e3"],
    ["folded constants", "event a = rpm > 2000", "event a = rpm > 2 * 1_000"],
    ["the unit of a duration", "event a = windows(60s)", "event a = windows(1min)"],
    ["the order of a sum", "event a = rpm + speed > 1", "event a = speed + rpm > 1"],
    [
      "the order of `and`",
      "event a = rpm > 1 and speed > 1 and rpm < 9",
      "event a = rpm < 9 and speed > 1 and rpm > 1",
    ],
    ["a mirrored comparison", "event a = rpm < speed", "event a = speed > rpm"],
    ["the order of a set", "event a = rpm in [1, 2]", "event a = rpm in [2, 1, 2]"],
    [
      "the order of tags",
      'event a = channel("x", a: "1", b: "2") > 1',
      'event a = channel(b: "2", channel_name: "x", a: "1") > 1',
    ],
    [
      "inlining",
      "event a = min_duration(rpm > 5, 1s)",
      "param n = 5\nsignal s = rpm\nfn f(x) = (x > n).min_duration(length: 1s)\nevent a = f(s)",
    ],
    [
      "labels, units and pages",
      `histogram h of rpm ${BINS}`,
      'page 7 "x" { histogram h of rpm { bins: 0..20 by 10, label: "L", bins_unit: "u" } }',
    ],
    [
      "default properties",
      `histogram h of rpm ${BINS}`,
      "histogram h of rpm { bins: [0, 10, 20], closed: left, weight: duration(unit: s) }",
    ],
    [
      "the event's name",
      `${FAST}histogram h of rpm during fast ${BINS}`,
      `event quick = speed > 100\nhistogram h of rpm during quick ${BINS}`,
    ],
    [
      "a container event",
      "stats s of rpm { statistics: [min] }",
      "event all = container\nstats s of rpm during all { statistics: [min] }",
    ],
    [
      "the order and labels of statistics",
      "stats s of rpm, speed { statistics: [start, median] }",
      "stats s of speed, rpm { statistics: [p50, first_value] }",
    ],
    ["a check's threshold", "check c = rpm > 1", "check c = rpm > 1 { threshold: 5% }"],
  ])("ignores %s", (_, before, after) => {
    expect(hashOf(after)).toBe(hashOf(before));
  });

  it.each([
    ["a threshold", "event a = rpm > 1", "event a = rpm > 1.0000001"],
    ["strictness", "event a = rpm > 1", "event a = rpm >= 1"],
    ["the order of a difference", "event a = rpm - speed > 1", "event a = speed - rpm > 1"],
    ["the grouping of a sum", "event a = (rpm + speed) + 0.1 > 1", "event a = rpm + (speed + 0.1) > 1"],
    ["the order of a sequence", "event a = sequence(rpm > 1, speed > 1)", "event a = sequence(speed > 1, rpm > 1)"],
    ["which side is moved", "event a = expand(rpm > 1, before: 1s)", "event a = expand(rpm > 1, after: 1s)"],
    ["a selector", 'event a = channel("x") > 1', 'event a = alias("x") > 1'],
    ["a param", "param n = 1\nevent a = rpm > n", "param n = 2\nevent a = rpm > n"],
    ["an edge", `histogram h of rpm ${BINS}`, "histogram h of rpm { bins: [0, 10, inf] }"],
    ["the closed side", `histogram h of rpm ${BINS}`, "histogram h of rpm { bins: [0, 10, 20], closed: right }"],
    [
      "the weight's unit",
      `histogram h of rpm ${BINS}`,
      "histogram h of rpm { bins: [0, 10, 20], weight: duration(unit: us) }",
    ],
    [
      "the axes' order",
      "histogram h of rpm, speed { x_bins: 0..1, y_bins: 0..1 }",
      "histogram h of speed, rpm { x_bins: 0..1, y_bins: 0..1 }",
    ],
    [
      "the event's meaning",
      `${FAST}histogram h of rpm during fast ${BINS}`,
      `event fast = speed > 99\nhistogram h of rpm during fast ${BINS}`,
    ],
    ["a statistic", "stats s of rpm { statistics: [p95] }", "stats s of rpm { statistics: [p96] }"],
    [
      "what a reducer covers",
      `${FAST}stats s during fast { measures: { m: mean(rpm) } }`,
      `${FAST}signal all = mean(rpm)\nstats s during fast { measures: { m: all } }`,
    ],
  ])("sees %s", (_, before, after) => {
    expect(hashOf(after)).not.toBe(hashOf(before));
  });

  it("sees the source settings that change numbers, and no others", () => {
    const under = (config) => hashOf("event a = rpm > 1", { config });
    const engines = [
      {},
      { time_unit: "ms" },
      { container_time_unit: "ms" },
      { time_origin: "container_start" },
      { data_type: "RAW" },
      { data_type: "RAW", max_gap: 5 },
      { data_type: "RAW", drop_implausible_data: true },
    ];
    expect(new Set(engines.map((query_engine) => under({ query_engine }))).size).toBe(engines.length);
    expect(
      under({ name: "other", engine: { type: "spark", remote: "sc://x" }, query_engine: { time_unit: "us" } }),
    ).toBe(under({}));
  });
});

it("an id is the CRC32 of the name without its top bit", () => {
  expect(idOfName("high_rpm")).toBe(479635942);
  expect(idOfName("123456789")).toBe(0xcbf43926 & 0x7fffffff);
});
