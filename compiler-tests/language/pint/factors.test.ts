// Units against PyPI's Pint, whose answers `record-factors.py` has written down.
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { conversionOf } from "../../../src/base/units/conversion.js";
import { parseUnit, unitNamed } from "../../../src/base/units/spelling.js";
import { conversionFrom } from "../../../src/base/units/stored.js";
import { ENTRIES, PREFIXES } from "../../../src/base/units/table.js";
import { BASE_SYMBOLS } from "../../../src/base/units/unit.js";
import { analyse } from "../../support/analysis.js";
import { isSameValue, show } from "../../support/compare.js";

const ROWS = readFileSync(new URL("factors.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const rowsWith = (key) => ROWS.filter((row) => key in row);

/** Pint multiplies doubles, so its last digits are noise. */
function expectClose(actual, expected) {
  expect(isSameValue(actual, expected, { relative: 1e-14 }), `${show(actual)} is not ${show(expected)}`).toBe(true);
}

const expectLine = ({ times, over, plus }, { factor, offset }) => expectClose([times / over, plus], [factor, offset]);

describe("Pint", () => {
  it("was asked about every unit and prefix", () => {
    const asked = rowsWith("unit").map(({ unit }) => unit);
    const known = [...ENTRIES.map(({ symbol }) => symbol), ...Object.keys(PREFIXES).map((prefix) => `${prefix}m`)];
    expect(known.filter((symbol) => !asked.includes(symbol))).toEqual([]);
  });

  it.each(rowsWith("unit"))("gives $unit the same dimension, factor and offset", (row) => {
    const unit = parseUnit(row.unit);
    expect(unit?.dimension).toEqual(BASE_SYMBOLS.map((symbol) => row.powers[symbol] ?? 0));
    const base = Object.entries(row.powers).map(([symbol, power]) => `${symbol}^${power}`);
    expectLine(conversionOf(unit, unitNamed(base.join("*") || "1")), row);
  });

  it.each(rowsWith("stored"))("converts a channel from $stored to $to in the same way", (row) => {
    expectLine(conversionFrom(row.stored, unitNamed(row.to)), row);
  });

  it.each(rowsWith("expression"))("gives the same for $expression in $to", ({ expression, to, value }) => {
    const { diagnostics, report } = analyse(`param x = (${expression}).to("${to}")`);
    expect(diagnostics).toEqual([]);
    expectClose(Number.parseFloat(report.params.x), value);
  });
});
