import { join } from "node:path";
import { expect, it } from "vitest";
import { test } from "../../src/index.js";
import { EXAMPLE_DATA } from "../../src/language/library/builtin.js";
import { BUILTINS } from "../../src/language/library/library.js";
import { describeOnEngine, folderWith, remote } from "../support/environment.js";

describeOnEngine("the built-ins", () => {
  it("give the result of their example in the manual", async () => {
    const [summarising, others] = [true, false].map((wanted) =>
      [...BUILTINS.values()].filter(({ isOnlyForSummary = false }) => isOnlyForSummary === wanted),
    );
    const source = `
      signal x = channel("x")
      signal y = channel("y")
      signal code = point_channel("code", type: string)
      ${summarising.map(({ name, example: [properties] }) => `summary of_${name} { ${properties} }`).join("\n")}
      test "examples" {
        ${summarising.map(({ name, example: [, result] }) => `expect of_${name} = ${result}`).join("\n")}
        ${Object.entries(EXAMPLE_DATA)
          .map(([name, samples]) => `given ${name} = ${samples}`)
          .join("\n")}
        ${others.map(({ example: [expression, result] }) => `expect (${expression}) = ${result}`).join("\n")}
      }`;
    const results = await test(join(folderWith({ "builtins.mda": source }), "builtins.mda"), { remote });
    expect(results.map(({ failures }) => failures.map(({ message }) => message))).toEqual([[]]);
  });
});
