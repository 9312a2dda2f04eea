import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Implications } from "../../src/editor/lint/implications.js";
import { check, compile } from "../../src/index.js";
import { openProject } from "../../src/language/project.js";
import { analyse } from "../support/analysis.js";
import { mda } from "../support/cli.js";
import { folderWith, ROOT } from "../support/environment.js";
import { rolled } from "../support/random/dice.js";
import { CATALOG, FLEET_CATALOG } from "./catalog.js";

const LIBRARY = `signal x = channel("Engine RPM")
signal y = channel("Speed")
signal code = point_channel("Speed", type: string)`;

/** Each finding as its code and the text that it marks. */
async function findings(text, files = {}) {
  const folder = folderWith({ "library.mda": LIBRARY, "report.mda": `import "./library.mda"\n${text}`, ...files });
  return (await check(join(folder, "report.mda"))).map(
    ({ code, position, excerpt }) => `${code} ${excerpt?.slice(position.column - 1, position.end_column - 1) ?? ""}`,
  );
}

/** In each text, «…» marks what the lint must find, and nothing else may be found. */
function lint(code, title, texts, files = {}) {
  it.each(texts)(`${code}, ${title}: %s`, async (marked) => {
    const expected = [...marked.matchAll(/«(.*?)»/g)].map(([, text]) => `${code} ${text}`);
    expect(await findings(marked.replace(/[«»]/g, ""), files)).toEqual(expected);
  });
}

const FLEET = {
  "mda.catalog.json": FLEET_CATALOG,
  "library.mda": `${LIBRARY}
signal v = y.to("km/h")
signal n = x.to("rpm")
signal torque = channel("Torque").to("Nm")
signal gear = states(channel("Gear"))
signal mode = states(x, [0, 1], ["off", "idle"])
signal cells = [channel("Cell \${i}") for i in 1..2]`,
};

describe("the lints of units, states and lists", () => {
  const inFleet = (code, title, texts) => lint(code, title, texts, FLEET);

  inFleet("MDA615", "a factor in place of `to`", [
    "event e = «v / 3.6» > 10",
    'signal a = «integral(v) / 3600»\nsignal b = «3.6 * v.to("m/s")»',
    "signal a = «torque * n / 9549»\nsignal b = «torque / 9550» * n",
    "signal a = «integral(torque * n) / 3600»",
    "signal a = «3600 / v»",
    "param hour = 3600\nsignal a = «integral(v) / hour»",
    "fn km(a) = integral(a) / 3600\nsignal a = «km(v)»\nsignal b = km(y)",
    "for i in 1..2 { signal `a${i}` = «v / 3.6» + i }",
    'signal a = integral(v).to("km") / mean(v) > «duration() / 3600»',
    "signal a = «x * 1 [K] - 273.15»",
    "signal a = integral(y) / 3600 + duration() / 3600 + y / 3.6",
    "signal a = v * 2 + v / 10 + v * 0.9 + 1000",
    "signal a = round(v * 1000) / 1000",
    "signal a = total([v * i for i in 59..61])",
    "signal a = v / 1 [h] + v / 3600s",
    "signal a = v / 3.6 // mda-ignore MDA615",
  ]);

  it("MDA615 is shown once by what compiles a report, and never for plain values", async () => {
    const warnings = async (value) => {
      const folder = folderWith({ "report.mda": `for i in 1..2 { event \`e\${i}\` = ${value} / 3.6 > i }` });
      return (await openProject(join(folder, "report.mda"), {})).warnings.map(({ code, fix }) => `${code} ${fix}`);
    };
    expect(await warnings('channel("v").to("km/h")')).toEqual(['MDA615 Write `.to("m/s")` in place of the number.']);
    expect(await warnings('channel("v")')).toEqual([]);
  });

  inFleet("MDA616", "an unknown label", [
    'event e = gear == «"d"» or «"N"» != previous(gear)',
    'event e = gear in ["D", «"R"», «"X"», "3"]',
    'event e = states(channel(["Gear", "Gang"])) in ["D", "N", «"X"»]',
    'event e = if(x > 1, gear, "none") in ["none", "P", «"X"»]',
    'check c = last_value(mode) == «"on"»',
    'fn is(a, label) = a == label\nevent e = is(gear, «"X"») or is(gear, "D")',
    'param wanted = "X"\nevent e = «gear == wanted»',
    'event e = states(channel(["Gear", "Level"])) == "X" or states(channel(bus: "CAN1")) == "X"',
    'event e = if(x > 1, gear, states(channel("Level"))) == "X"',
  ]);
  lint("MDA616", "without a snapshot", ['event e = states(x, [0], ["off"]) == «"on"» or states(x) == "on"']);

  inFleet("MDA606", "alternative names", [
    'event e = channel(["VehSpd", "Speed"]).to("mph") > channel(["Speed", "VehSpd"]).to("mph")',
    'event e = «channel(["VehSpd", "Sped"])» > 1',
    'event e = least([«channel("Cell ${i}")» for i in 1..4]) > 1',
    'signal all = [channel("Cell ${i}").to("V") for i in 1..4] { optional: true }',
  ]);
  inFleet("MDA607", "a label beside `to`, on alternatives and on a list", [
    'signal a = channel("Speed").to("m/s") { unit: "m/s", persist: true }',
    'signal a = channel(["VehSpd", "Speed"]) { unit: «"m/s"», persist: true }',
    'signal a = [channel("Cell ${i}") for i in 1..2] { unit: «"mV"» }\nevent e = least(a) > 1',
  ]);
  inFleet("MDA617", "a stored unit that does not convert", [
    'signal a = «channel("Speed").to("m")»',
    'signal a = «channel("Load").to("%", assume: "%")»',
    'signal a = «channel("Level").to("l")»\nsignal b = channel("Level").to("l", assume: "gal")',
    'signal a = «channel("Gear").to("1")»',
    'signal a = «channel(["Speed2", "Load"]).to("Nm")»\nsignal b = channel(["Torque", "Load"]).to("kNm")',
    'signal a = channel("Load", bus: "CAN1").to("Nm") * channel("Acc").to("m/s^2")',
  ]);
  inFleet("MDA601", "the variable of a list", [
    'event e = least([channel("Cell 1") for «i» in 1..2]) > 1',
    "param «i» = 1\nevent e = least([x + i for i in 1..2]) > 1",
    "param i = 2\nevent e = least([x + i for i in 1..i]) > total([x for _ in 1..2])",
  ]);
  inFleet("MDA602", "quantities and states", [
    "event e = «v > 30 [m/s] and v < 100»",
    "event e = v > 100 and v < 30 [m/s]",
    'event e = «gear == "D" and gear in ["P"]»',
  ]);
  inFleet("MDA603", "quantities and lists", [
    "event e = «average(cells) == 3» or total(cells) == 3 or position_of_least(cells) == 2",
    "event e = «total([c / 3 for c in cells]) == 1»",
    'event e = «v == y.to("m/s")» or v == 10 [m/s]',
    'signal a = v.to("m/s")\nevent e = a == max(a)',
  ]);
  inFleet("MDA604", "a quantity", ["event e = v > 30 [m/s]\nhistogram h of v during e { bins: «0..200 by 50» }"]);
  inFleet("MDA608", "lists", [
    "signal a = «sum(total(cells))»\nsignal b = sum(total([c.resample(1s) for c in cells]))",
  ]);
});

const RECONCILE = 'reconcile r { source: table("a"), target: table("b"), keys: [id]';

describe("the lints", () => {
  lint("MDA601", "unused", [
    "signal «a» = x * 2\nparam «p» = 1\nfn «f»(v) = v\nevent e = x > 1",
    "signal a = x * 2\nsignal «b» = a * 2\nevent e = x > 1",
    "for n in 1..3 { signal «`a${n}`» = x + n }\nevent e = x > 1",
    "param «p» = 1\nfn f(p) = p\nevent e = f(x) > 1",
    "signal «max» = x * 2\nstats s of x { statistics: [max] }",
    `param «id» = 1\n${RECONCILE} }`,
    "for n in 1..3 { signal `a${n}` = x + n }\nevent e = a2 > 1",
    "signal a1 = x * 2\nfn f(n) = `a${n}`\nevent e = f(1) > 1",
    "param p = 1\nfn «f»(v) = v + p\nevent e = x > 1",
    "param none = []\nparam p = 1\nfor n in none { event `e${n}` = x > p }\nevent e = x > 1",
    "signal a = x * 2 { persist: true }",
    "param p = 1\nevent `over ${p}` = x > 1",
    'signal a = x * 2\nevent e = x > 1\ntest "t" { expect a = [] }',
    `param low = 1\n${RECONCILE}, filter: { source: "qty > :low" } }`,
    "signal a = x * 2\nparam p = 1",
    "signal a = x * 2\nparam p = 2\nfn f(v) = share(v)\nsummary s { by: { k: bin(a, 0..2) }, measures: { m: f(duration()) }, top: p }",
    "signal «a» = x * 2\nsummary s { by: { a: x > 1 }, measures: { m: duration() } }",
    "param «fail» = 1\nparam p = 1\ncheck c for each container = max(x) > p { inconclusive: fail }",
    "signal a = x * 2\nrainflow r of a { range_bins: 0..2 }",
  ]);
  lint("MDA601", "in a file that another imports", ["signal a = x * 2\nevent e = x > 1"], {
    "deep/er/user.mda": 'import "../../report.mda"',
  });

  lint("MDA602", "never holds", [
    "event e = «x > 5 and x < 3»",
    "event e = «x > 5 and y > 0 and 5 >= x»",
    "event e = «(x == 1 and x == 2)».min_duration(1s) and y > 1",
    "event e = «x in [1, 2] and not x < 3»",
    "event e = «(x < 1 or x > 9) and x > 2 and x < 8»",
    "event e = «abs(x) < 0» or y > 1",
    "event e = «x > y and y > x»",
    "event a = (x > 5).min_duration(1s)\nevent e = «a and x < 5»",
    "event a = expand(x > 5, 1s)\nevent e = «a and not a»",
    "event e = «(x > 5).min_duration(5s).max_duration(2s)»",
    'containers where «tag.a == "1" and tag.a == "2"»\nevent e = x > 1',
    "fn between(v, a, b) = v > a and v < b\nevent e = «between(x, 5, 3)»\nevent f = between(x, 3, 5)",
    "check c for each container = eventually(«x > 5 and x < 3»)",
    "summary s { by: { k: «damage(x, 3) < 0» }, measures: { m: duration(«acos(x) < 0») } }",
    "check c for each container = eventually(x > 5) and eventually(x < 3) and not always(x > 5)",
    "event e = around(x > 5, 1s, 2s) and x < 3",
    "event e = x >= 5 and x <= 5",
    "event e = x > 5 or x < 3",
    "event e = x > 5 and y < 3",
    "event e = previous(x) > 5 and x < 3",
    "event e = expand(x > 5, 1s) and x < 3",
    "event e = merge_gaps(x > 5, 1s) and x < 3",
    "event e = not min_duration(x > 5, 1s) and x > 5",
    'event e = code == "A" and code == "B"',
    "param on = false\nevent e = on and x > 1",
    "signal hot = max(x) > 100\nevent e = keep(y > 1, hot and max(x) < 50)",
    'containers where tag.a > "b" and tag.a < "c"\nevent e = x > 1',
    'event e = x > 1\ntest "t" { expect (x > 5 and x < 3) = [] }',
  ]);

  lint("MDA603", "exact comparison", [
    "event e = «x / 3.6 == 10»",
    "event e = «0.3 != x * 0.1»",
    "signal v = sqrt(x)\nevent e = «v.resample(1s) in [2, 3]»",
    "event e = «x - mean(x) == 0»",
    "event e = «asin(x) == 1» or «x * pi == 3» or «lookup2(x, y, [0, 1], [0, 1], [[1, 2], [3, 4]]) == 2.5»",
    "summary s { measures: { m: if(«share(duration()) == 0.3», 1, 0) } }",
    "summary s { measures: { m: if(percentile(x / 3.6, 5%, resolution: 0.1) == 0.3, 1, 0) } }",
    "event e = lookup2(x, y, [0, 1], [0, 1], [[1, 2], [3, 4]]) == 4",
    "check c for each container = damage(x, 2) == 4.5 or «damage(x, 2.5) == 4.5»",
    "event e = x == 0.1",
    "event e = x * 2 + 1 == y",
    "event e = x / 4 == 1.5",
    "event e = floor(x / 10) == 3",
    "event e = round(x * 10) / 10 == 0.3",
    "event e = mod(x, 2) == 1 and diff(y) == -1",
    "event e = rate(x, 1s) == 0",
    "signal v = x / 3.6\nevent e = v == max(v) or v != previous(v)",
    "event e = least(x / 3.6, 50) == 50",
    "event e = if(x / 3.6 > 1, 1, 2) == 2",
    "event e = keep(x > 1, duration() == 2s)",
    "event e = x / 3.6 >= 10",
  ]);

  lint("MDA604", "empty bins", [
    "event e = x > 2000\nhistogram h of x during e { bins: «0..5000 by 500» }",
    "event e = (x < 10 and y > 0).min_duration(1s)\nhistogram h of y, x during e { x_bins: [0, 1], y_bins: «[0, 10, 20]» }",
    "event e = x > 10\nhistogram h of x during e { bins: «[0, 10, 20]», closed: right }",
    "event e = x >= 10\nhistogram h of x during e { bins: [0, 10, 20], closed: right }",
    "event e = x <= 10\nhistogram h of x during e { bins: [-inf, 10, inf] }",
    "event e = x >= 20\nhistogram h of x during e { bins: [10, 20] }",
    "event e = x > 10\nhistogram h of y during e { bins: [0, 10, 20] }",
    "event e = x > 10 or y > 1\nhistogram h of x during e { bins: [0, 10, 20] }",
    "event e = expand(x > 10, 1s)\nhistogram h of x during e { bins: [0, 10, 20] }",
    "param p = 10\nevent e = x > p\nhistogram h of x during e { bins: [0, 10, 20] }",
    "param p = 30\nevent e = x > p\nhistogram h of x during e { bins: «[0, 10, 20]» }",
  ]);

  lint("MDA605", "same hash", [
    "event a = x > 1 and y > 2\nevent «b» = 2 < y and x > 1",
    "histogram a of x { bins: 0..2 }\nhistogram «b» of x { bins: [0, 1, 2] }",
    'signal a = channel("A")\nsignal «b» = channel("A")\nevent e = a > b + 1',
    "for n in 1..3 { event «`e${n}`» = x > 1 }",
    "check a = x > 1\ncheck «b» = x > 1",
    "check a = x > 1 { severity: warning }\ncheck b = x > 1 { threshold: 90% }",
    "signal a = x > 1\nsignal b = a\nevent c = b\nevent d = c\ncheck e = a",
  ]);

  const pair = (first, second) => `summary a { ${first} }\nsummary b { ${second} }`;
  const SECONDS = "measures: { m: duration() }";
  lint("MDA605", "same hash, of a summary, a verdict or cycles", [
    pair(SECONDS, "measures: { n: duration() }").replace("summary b", "summary «b»"),
    pair(SECONDS, "measures: { m: duration() / 60 }"),
    pair("measures: { m: min(x) }", "measures: { m: max(x) }"),
    pair("measures: { m: median(x, resolution: 1) }", "measures: { m: percentile(x, 95%, resolution: 1) }"),
    pair(`${SECONDS}, top: 3`, `${SECONDS}, bottom: 3`),
    pair(`by: { k: bin(max(x), 0..2) }, ${SECONDS}`, `by: { k: bin(max(x), 0..3) }, ${SECONDS}`),
    pair(`by: { k: tag.a, l: tag.b }, ${SECONDS}`, `by: { l: tag.b, k: tag.a }, ${SECONDS}`),
    "check a for each container = max(x) > 1\ncheck «b» for each container = 1 < max(x)",
    "check a for each container = max(x) > 1\ncheck b for each container = max(x) > 1 { inconclusive: fail }",
    "check a for each container = max(x) > 1\ncheck b = max(x) > 1",
    "rainflow a of x { range_bins: 0..2 }\nrainflow «b» of x { range_bins: [0, 1, 2] }\nhistogram c of x { bins: 0..2 }",
  ]);

  const EVENT = "event e = x > 1 and y > 0\n";
  lint("MDA612", "a plain check of instances", [
    `${EVENT}check c = «keep(e, max(y) > 3)»`,
    `${EVENT}check c = «not e.keep(max(y) < 3)» { threshold: 99% }`,
    `${EVENT}check c = «not e or keep(e, max(y) > 3)»`,
    `${EVENT}event slow = keep(e, max(y) < 3)\ncheck c = «not slow»`,
    "check c = «not from_until(rising_edges(x), rising_edges(y)).min_duration(10min)»",
    `${EVENT}check c = not keep(e, duration() > 5s) or y < 5`,
    `${EVENT}check c = y.where(keep(e, duration() > 5s)) < 5`,
    `${EVENT}check c = count(keep(e, max(y) < 3)) == 0`,
    `${EVENT}check c = not e`,
    "check c = not (x > 100).min_duration(5s)",
    "check c = always(x < 5)",
  ]);

  lint("MDA613", "counted starts", [
    `${EVENT}summary s during e { measures: { n: «count(container)», m: duration() / «container.count()» } }`,
    "event trip = container\nsummary s { by: { k: bin(x, 0..2) }, measures: { n: «count(trip)» } }",
    "fn each_trip(v) = v / count(container)\nsummary s { by: { k: x > 1 }, measures: { n: «each_trip(duration())» } }",
    "summary s { by: { k: tag.a, l: bin(max(x), 0..2) }, measures: { n: count(container) } }",
    "event trip = container\nsummary s during trip { measures: { n: count(container) } }",
    `${EVENT}summary s during e { measures: { n: count(metric.container_id), m: sum(count(container)), k: count(e) } }`,
    `${EVENT}summary s during e { ${SECONDS} }\nsummary t { measures: { n: count(container) } }`,
  ]);

  lint("MDA614", "the damage of a whole recording", [
    `${EVENT}stats s during e { measures: { d: «damage(x, 5)» / duration() } }`,
    `${EVENT}check c for each e = «damage(x, 5)» < 9 { measures: { d: «y.damage(3)» } }`,
    `${EVENT}event f = keep(e, «damage(x, 5)» > 9)\nevent g = per(e, «damage(x, 5)») > 9`,
    `${EVENT}fn wear(v) = damage(v, 5)\nstats s during e { measures: { d: «wear(x)» } }`,
    `${EVENT}summary s during e { measures: { d: sum(«damage(x, 5)»), right: sum(damage(x.where(e), 5)) } }`,
    "summary s { by: { k: y > 1 }, measures: { d: sum(«damage(x, 5)») } }",
    `${EVENT}signal total = damage(x, 5)\nstats s during e { measures: { d: total, m: max(x / damage(x, 1)) } }`,
    "event trip = container\nstats s during trip { measures: { d: damage(x, 5) } }",
    "stats s { measures: { d: damage(x, 5) } }\ncheck c for each container = damage(x, 5) < 9",
    "summary s { by: { k: tag.a }, measures: { d: sum(damage(x, 5)) } }",
  ]);

  const catalog = { "mda.catalog.json": CATALOG };
  lint(
    "MDA606",
    "not in the snapshot",
    [
      'event e = «channel("Engine rpm")» > 1',
      'event e = «alias("speed")» > alias("engine_speed")',
      'event e = «channel("Speed", bus: "LIN")» > channel("Speed", bus: "CAN2", other: "1")',
      'signal a = channel("Gone") { optional: true }\nevent e = a > 1',
    ],
    catalog,
  );
  lint(
    "MDA607",
    "unit",
    [
      'signal a = channel("Engine RPM") { unit: «"Hz"» }',
      'signal a = channel("Speed") { unit: "mph" }',
      'signal a = channel("Speed") / 3.6 { unit: "m/s" }',
      'signal a = alias("engine_speed") { unit: "Hz" }',
      'signal a = channel("Öl \\"T\\" \\${x}") { unit: "K" }',
    ],
    catalog,
  );
  lint("MDA606", "with the snapshot of another source", ['event e = channel("New") > 1'], {
    ...catalog,
    "mda.config.json": { data: "./elsewhere" },
  });

  lint("MDA611", "misspelt tag", ['event e = x.where(«tag.projekt» == "Nord" or tag.project == "Süd") > 1'], catalog);

  lint("MDA608", "sampling", [
    "signal a = «cumtrapz(x)» { persist: true }",
    "event e = «(x.resample(1s) * y).cumtrapz()» > 1",
    "stats s of «x» { statistics: [sum] }",
    "histogram h of x { bins: [0, 1], weight: «sum(y)» }",
    "summary s { measures: { a: «sum(x)», b: count(x), c: sum(max(x)), d: sum(gps_distance(x, y)) } }",
    "event e = cumtrapz(resample(x, 1s) / 3.6) > 1",
    "stats s { measures: { a: sum(abs(diff(x))), b: count(x), c: sum(per(x > 1, max(y))) } }",
  ]);

  lint("MDA609", "lower bound", [
    `${RECONCILE}, mismatches: «1%..5%» }`,
    `${RECONCILE}, mismatches: «2..10» }`,
    `${RECONCILE}, mismatches: 0..10, tolerance: { price: 1..2 } }`,
  ]);

  it.each(["{", "null", JSON.stringify({ ...CATALOG, channels: [null] })])(
    "tell of a snapshot that reads %s",
    async (text) => {
      expect(await findings("event e = x > 1", { "mda.catalog.json": text })).toEqual(["MDA610 "]);
    },
  );

  lint("MDA602", "silenced", [
    "// mda-ignore MDA602\n/// Described.\nevent a = x > 5 and x < 3\nevent b = «y > 5 and y < 3»",
    "event a = x > 5 and x < 3 // mda-ignore MDA601, MDA602: on purpose\nevent b = «y > 5 and y < 3»",
    "event a = x > 5\n  // mda-ignore MDA602\n  and x < 3\nevent b = «y > 5 and y < 3»",
    "// mda-ignore MDA602\npage 1 {\n  event a = x > 5 and x < 3\n}\nevent b = «y > 5 and y < 3»",
    "page 1 {\n  // mda-ignore MDA602\n  event a = x > 5 and x < 3\n  event b = «y > 5 and y < 3»\n}",
    "fn f(v) = v > 5 and v < 3 // mda-ignore MDA602\nevent a = f(x)",
    "event a = x > 5 and x < 3\n// mda-ignore-file MDA602",
    "// mda-ignore MDA603\nevent a = «x > 5 and x < 3»",
    'event a = «x > 5 and x < 3» { attributes: { a: "// mda-ignore MDA602" } }',
  ]);

  it("go on beside errors, which cannot be silenced, and then call nothing unused", async () => {
    const text = "signal a = x * 2\nevent b = nope // mda-ignore MDA201\nevent c = x > 5 and x < 3";
    expect(await findings(text)).toEqual(["MDA201 nope", "MDA602 x > 5 and x < 3"]);
  });

  it("hold no sensitive value", async () => {
    const text = 'param name = "" { sensitive: true }\nevent e = channel("${name} RPM") > 1';
    const folder = folderWith({ ...catalog, "report.mda": text });
    const found = await check(join(folder, "report.mda"), { params: { name: "Engyne" } });
    expect(found.map(({ code }) => code)).toEqual(["MDA606"]);
    expect(JSON.stringify(found)).not.toMatch(/Eng.ne/);
  });

  it("are warnings of mda check alone, which --strict fails on", async () => {
    const cwd = folderWith({ "report.mda": 'signal x = channel("x")\nevent e = x > 5 and x < 3' });
    const [plain, strict] = await Promise.all([mda(["check"], { cwd }), mda(["check", "--strict"], { cwd })]);
    expect([plain.status, strict.status]).toEqual([0, 1]);
    expect(plain.stdout).toMatch(/^warning\[MDA602\].*1 file checked: 0 errors, 1 warning\n$/s);
    expect((await compile(join(cwd, "report.mda"))).warnings).toEqual([]);
  });

  it("find nothing in the manual's reports", async () => {
    for (const page of ["language.md", "fleet.md", "editors.md"]) {
      const listings = [...readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/```mda\n(.*?)```/gs)];
      expect(listings).not.toEqual([]);
      for (const [, text] of listings) expect(await check(join(folderWith({ "a.mda": text }), "a.mda"))).toEqual([]);
    }
  });
});

describe("what a condition implies", () => {
  const OPERATORS = {
    ">": (a, b) => a > b,
    ">=": (a, b) => a >= b,
    "<": (a, b) => a < b,
    "<=": (a, b) => a <= b,
    "==": (a, b) => a === b,
    "!=": (a, b) => a !== b,
  };
  /** Its text, and its truth for given values. */
  function conditionOf(dice, depth) {
    if (depth === 0 || dice.chance(15)) {
      const sides = [dice.pick(["x", "x", "y"]), dice.pick([-1, 0, 1, 2, 0, 1, "y"])];
      const [a, b] = dice.chance(50) ? sides : sides.toReversed();
      const operator = dice.pick(Object.keys(OPERATORS));
      return [`${a} ${operator} ${b}`, (values) => OPERATORS[operator](values[a] ?? a, values[b] ?? b)];
    }
    const [[left, isLeft], [right, isRight]] = [conditionOf(dice, depth - 1), conditionOf(dice, depth - 1)];
    if (dice.chance(20)) return [`not (${left})`, (values) => !isLeft(values)];
    if (dice.chance(30)) return [`(${left}) or (${right})`, (values) => isLeft(values) || isRight(values)];
    return [`(${left}) and (${right})`, (values) => isLeft(values) && isRight(values)];
  }

  it("is true of all values for which it holds", () => {
    const grid = Array.from({ length: 21 }, (_, index) => index / 4 - 2);
    const conditions = fc.sample(
      rolled((dice) => conditionOf(dice, 3)),
      { seed: 9, numRuns: 400 },
    );
    const { signals } = analyse(
      `${LIBRARY}\n${conditions.map(([text], index) => `signal c${index} = ${text}`).join("\n")}`,
    ).report;
    const termOf = (name) => signals.find((each) => each.name === name).term;
    const implied = conditions.map((_, index) => new Implications().of(termOf(`c${index}`)));
    const wrong = conditions.filter(([, holds], index) => {
      const allows = (x) =>
        implied[index] !== "never" &&
        (implied[index].get(termOf("x").key)?.some(([low, high]) => low <= x && x <= high) ?? true);
      return grid.some((x) => !allows(x) && grid.some((y) => holds({ x, y })));
    });
    expect(wrong.map(([text]) => text)).toEqual([]);
    expect(implied.filter((each) => each === "never").length).toBeGreaterThan(40);
  });
});
