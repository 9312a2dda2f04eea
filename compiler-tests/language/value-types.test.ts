import { describe, expect, it } from "vitest";
import { describeType } from "../../src/language/ir/value-type.js";
import { analyse, SIGNALS } from "../support/analysis.js";

const CODE = 'point_channel("code", type: string)';

describe("a value's type", () => {
  it.each([
    ["rpm + 1", "signal", "number", "a signal"],
    ["rpm > 1", "signal", "boolean", "a condition"],
    ["mean(rpm)", "single", "number", "a number"],
    ["mean(rpm) > 1", "single", "boolean", "true or false"],
    ["tag.site", "single", "attribute", "a tag or metric"],
    ["windows(1s)", "intervals", "none", "intervals"],
    [`${CODE} == "P0300"`, "points", "none", "points"],
    ["rpm.where(changes(speed))", "point signal", "number", "a point signal"],
    [`${CODE}.where(changes(speed))`, "point signal", "text", "a text point signal"],
  ])("of %s has the shape %s and the element %s", (expression, shape, element, described) => {
    const { type } = analyse(`${SIGNALS}signal s = ${expression}`).report.signals.at(-1).term;
    expect(type).toEqual({ shape, element });
    expect(describeType(type)).toBe(described);
  });

  it("keeps a condition out of SQL, although its element is that of true and false", () => {
    const block = 'reconcile r { source: query("select :c"), target: table("b"), keys: [k] }';
    const { diagnostics } = analyse(`${SIGNALS}for c in [rpm > 1] {\n${block}\n}`);
    expect(diagnostics.map(({ message }) => message)).toEqual(["`:c` is a condition that SQL has no literal for."]);
  });
});
