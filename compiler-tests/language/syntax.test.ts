import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MdaParser } from "../../grammar/declaration-rules.js";
import { SourceFile, textOf } from "../../src/base/diagnostics/source.js";
import { parse } from "../../src/language/syntax/parse.js";
import { describeWithShared, SHARED } from "../support/environment.js";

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

describeWithShared("the design's own listings", () => {
  it.each(["language.md", "reconcile.md"])("parse: %s", (name) => {
    const [, listing] = /```mda\n([\s\S]*?)```/.exec(readFileSync(join(SHARED, "design", name), "utf8"));
    const { declarations, diagnostics } = parsed(listing);
    expect(diagnostics).toEqual([]);
    expect(declarations.length).toBeGreaterThan(0);
  });
});
