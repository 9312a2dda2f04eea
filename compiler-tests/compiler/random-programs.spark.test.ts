import { describe, expect, it } from "vitest";
import { remote } from "../support/environment.js";
import { caseOf, faultsOf } from "../support/random/cases.js";

describe.skipIf(!remote)("random programs on DuckDB", () => {
  it.each([20, 21])("give the interpreter's results from files that Spark wrote (seed %i)", async (seed) => {
    const each = { ...caseOf(seed, { stride: 12, aggregations: 12, depth: 1, containers: 8 }), writer: "Spark" };
    expect((await faultsOf(each, { remote: undefined })).join("\n\n")).toBe("");
  });
});

// The seed 0 has every optimisation on, and the seed 1 has them all off.
describe.skipIf(!remote)("random programs on Spark", () => {
  it.each([0, 1])("give the interpreter's results (seed %i)", async (seed) => {
    const each = caseOf(seed, { stride: 60, aggregations: 6, depth: 0, containers: 8 });
    expect((await faultsOf({ ...each, commits: false })).join("\n\n")).toBe("");
  });
});
