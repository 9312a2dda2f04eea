import { describe, expect, it } from "vitest";
import { MdaParser } from "../../grammar/declaration-rules.js";
import { SourceFile, textOf } from "../../src/base/diagnostics/source.js";
import { parse } from "../../src/language/syntax/parse.js";

const parsed = (text) => parse(new SourceFile("report.mda", text));

it("the grammar has no ambiguity", () => {
  expect(() => new MdaParser(true)).not.toThrow();
});

/** An expression with its structure made plain by brackets. */
function bracketed(node) {
  const all = (items) => items.map(bracketed).join(", ");
  if (node.kind === "binary") return `(${bracketed(node.left)} ${node.operator} ${bracketed(node.right)})`;
  if (node.kind === "unary") return `(${node.operator} ${bracketed(node.operand)})`;
  if (node.kind === "range") return `range(${all([node.from, node.to, node.step].filter(Boolean))})`;
  if (node.kind === "call")
    return `${textOf(node.name.span)}(${all([node.receiver, ...node.args.map(({ value }) => value)].filter(Boolean))})`;
  return textOf(node.span);
}

function only(text) {
  const { declarations, diagnostics } = parsed(text);
  expect(diagnostics).toEqual([]);
  expect(declarations).toHaveLength(1);
  return declarations[0];
}

describe("the grammar", () => {
  it.each([
    ["a or b and not c > 1", "(a or (b and (not (c > 1))))"],
    ["a - b - c * -d / e", "((a - b) - ((c * (- d)) / e))"],
    ["x in 1 + 1..2 * 3 by 2", "(x in range((1 + 1), (2 * 3), 2))"],
    ["-5%..5%", "range((- 5%), 5%)"],
    ["-x.f(1).g()", "(- g(f(x, 1)))"],
    ["a +\n b", "(a + b)"],
    ["a > 1\n and b\n or c", "(((a > 1) and b) or c)"],
    ["a\n  // why\n  .f()", "f(a)"],
    ["f(a\n - b,\n [c\n + d],\n)", "f((a - b), [c\n + d])"],
    ["signal + page * by - of", "((signal + (page * by)) - of)"],
    ["größe * `two words`", "(größe * `two words`)"],
  ])("reads %j", (text, structure) => {
    expect(bracketed(only(`signal s = ${text}`).value)).toBe(structure);
  });

  it.each([
    ["1.5e3", "number", 1500],
    ["10_000", "number", 10_000],
    ["99.5%", "percentage", 99.5],
    ["0.1s", "duration", 100_000_000n],
    ["1.5min", "duration", 90_000_000_000n],
    ["@1970-01-02", "time", 86_400_000_000n],
    ["@1970-01-01T02:00:00.25+01:00", "time", 3_600_250_000n],
  ])("reads the literal %s", (text, type, value) => {
    expect(only(`param p = ${text}`).value.literal).toEqual({ type, value });
  });

  it("closes an entry at a line end, and only if it is complete", () => {
    const { properties } = only("histogram h of\n x\n{\n a: 1..\n 2\n by: 3, c: 4,\n}");
    expect(properties.map(({ key, value }) => [textOf(key.span), bracketed(value)])).toEqual([
      ["a", "range(1, 2)"],
      ["by", "3"],
      ["c", "4"],
    ]);
    expect(parsed("signal a = x\n - y").diagnostics).toMatchObject([{ position: { line: 2 } }]);
  });

  it("takes `///` lines as the description, with a BOM and CRLF too", () => {
    const { declarations } = parsed(
      "\uFEFF/// One.\r\n/// Two.\r\nsignal a = x /// trailing\r\n/*\r\n/// hidden\r\n*/\r\nsignal b = x\r\n",
    );
    expect(declarations.map(({ description }) => description)).toEqual(["One.\nTwo.", undefined]);
  });

  it("gives one error for each broken declaration, and keeps the others", () => {
    const { declarations, diagnostics } = parsed(
      [
        "signal a = x +",
        "signal b = f(1,",
        "event ok = b",
        "page 1 {",
        "  histogram h of a { bins 1 }",
        "  stats s of a { x: 1 }",
        "}",
        "event last = b",
      ].join("\n"),
    );
    expect(diagnostics.map(({ position }) => position.line)).toEqual([1, 2, 5]);
    expect(declarations.map(({ kind }) => kind)).toEqual(["broken", "broken", "event", "page", "event"]);
    expect(declarations[3].body.map(({ kind }) => kind)).toEqual(["broken", "stats"]);
  });
});

const SIGNAL_REPORT = `
import "./bench.mda"

param hot = 95

containers where tag.rig != "B" and metric.start_dt >= @2024-03-01

/// Oil temperature.
signal oil = channel("Oil Temp") { unit: "°C" }
signal flow = channel(channel_name: "Flow", rig: "A") { unit: "l/h" }

fn held(x, limit) = (x > limit).min_duration(5s)

event overheated = held(oil, hot) { attributes: { severity: "high" } }
event whole = container

page 1 {
  histogram heat of oil during overheated { bins: 90..130 by 5 }
  histogram heat_by_flow of oil, flow { x_bins: 0..130 by 10, y_bins: [0, 20, inf] }
  stats summary of oil, flow during whole {
    statistics: [min, p95]
    measures: { litres: integral(flow) / 3600 }
  }
}

for n in 1..4 {
  histogram \`valve_\${n}\` of channel("Valve \${n}") { bins: 0.5..1.5 by 0.1 }
}

check flow_plausible = flow >= 0 and flow < 500 { threshold: 99.5% }

test "a long peak counts" {
  given oil = [(0s, 10s, 80), (10s, 20s, 100)]
  expect overheated = [(10s, 20s)]
}`;

const RECONCILIATION = `
reconcile parts {
  source: table("stock.parts", connection: "plant")   // a comment may follow a property
  target: table("main.stock.parts")
  report: all
  keys: [part_id]
  drop: [copied_at]
  map: { bin: bin_id }
  transform: { label: { source: "upper(label)", target: "upper(name)" } }
  filter: { source: "count > 0", target: "on_hand > 0" }
  tolerance: { weight: -2%..2%, count: -1..1, checked_at: -3s..3s }
  mismatches: 0%..1%
  trim: true
  aggregates: [sum(weight, by: [site]), count(part_id)]
  jdbc: { partitions: 4, column: part_id, lower: 1, upper: 5000, fetch_size: 100 }
  samples: 20
}`;

describe("a whole file parses", () => {
  it.each([
    [
      "with every declaration of a signal report",
      SIGNAL_REPORT,
      "import param containers signal signal fn event event page for check test",
    ],
    ["with every property of a reconciliation", RECONCILIATION, "reconcile"],
  ])("%s", (_, text, kinds) => {
    const { declarations, diagnostics } = parsed(text);
    expect(diagnostics).toEqual([]);
    expect(declarations.map(({ kind }) => kind).join(" ")).toBe(kinds);
  });
});
