import { join } from "node:path";
import { expect, it } from "vitest";
import { check, test } from "../../../src/index.js";
import { folderWith } from "../../support/environment.js";

const EXPECTATIONS = [
  ["s = [{}, {}]", "only the number of instances"],
  ["s = [{ x: {} }, { x: { max: 3 } }]", "The record for `x` is empty"],
  ["x = [(0s, 1s, 2), (1s, 2s, 0), (2s, 3s, 3), (3s, 3s, 9)]", "sample 4 ends where it starts"],
  ["(x > 1) = [(0s, 0s, false), (0s, 1s, true), (1s, 2s, false), (2s, 3s, true)]", "sample 1 ends where it starts"],
  ["s = [{}, { x: { max: 3 } }]"],
  ["x = [(0s, 1s, 2), (1s, 2s, 0), (2s, 3s, 3)]"],
];

it("a test passes with a warning if a part of what it expects is compared with nothing", async () => {
  const source = `signal x = channel("x")
event e = x > 1
stats s of x during e { statistics: [max] }
test "t" {
  given x = [(0s, 1s, 2), (1s, 2s, 0), (2s, 3s, 3)]
${EXPECTATIONS.map(([clause]) => `  expect ${clause}`).join("\n")}
}`;
  const file = join(folderWith({ "report.mda": source }), "report.mda");
  const warnings = EXPECTATIONS.flatMap(([, message]) =>
    message ? [{ code: "MDA216", severity: "warning", message: expect.stringContaining(message) }] : [],
  );
  expect(await test(file)).toMatchObject([{ passed: true, warnings }]);
  expect(await check(file)).toMatchObject(warnings);
});
