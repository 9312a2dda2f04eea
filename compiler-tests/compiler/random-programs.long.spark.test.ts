// MDA_RANDOM_SEED is the first seed; MDA_RANDOM_RUNS and MDA_RANDOM_SPARK_RUNS count the programs on each engine.
// The seed alone decides a case, so a failure comes back with its seed and one run.
import { describe, expect, it } from "vitest";
import { remote } from "../support/environment.js";
import { ALL_INLINED, caseOf, faultsOf, optimisationsOf } from "../support/random/cases.js";
import { OF_QUANTITIES } from "../support/random/programs.js";

const { MDA_RANDOM_SEED = 1000, MDA_RANDOM_RUNS = 200, MDA_RANDOM_SPARK_RUNS = 10 } = process.env;
const { MDA_RANDOM_QUANTITY_RUNS = 100 } = process.env;

const ENGINES = [
  {
    engine: "DuckDB",
    runs: MDA_RANDOM_RUNS,
    options: { remote: undefined },
    size: { stride: 7, aggregations: 30 },
    deepest: 3,
  },
  {
    engine: "Spark",
    runs: remote ? MDA_RANDOM_SPARK_RUNS : 0,
    options: {},
    size: { stride: 23, aggregations: 8 },
    deepest: 1,
  },
  {
    engine: "DuckDB, with units and states",
    runs: MDA_RANDOM_QUANTITY_RUNS,
    options: { remote: undefined },
    size: { ...OF_QUANTITIES, stride: 23, aggregations: 3 },
    deepest: 2,
  },
  {
    engine: "Spark, with units and states",
    runs: remote ? Math.floor(MDA_RANDOM_QUANTITY_RUNS / 20) : 0,
    options: {},
    size: { ...OF_QUANTITIES, stride: 23, aggregations: 2 },
    deepest: 1,
  },
];

/** Spark repeats an inlined result at each use. So with everything inlined, the plan of a deeper program fills its heap. */
const SHALLOW = { stride: 200, aggregations: 5, depth: 0 };

for (const { engine, runs, options, size, deepest } of ENGINES.filter(({ runs }) => Number(runs) > 0)) {
  describe(`random programs on ${engine}`, () => {
    const seeds = Array.from({ length: Number(runs) }, (_, index) => Number(MDA_RANDOM_SEED) + index);
    it.each(seeds)("give the interpreter's results (seed %i)", async (seed) => {
      const isAllRepeated = engine.startsWith("Spark") && optimisationsOf(seed) === ALL_INLINED;
      const each = caseOf(seed, {
        ...(isAllRepeated ? SHALLOW : { ...size, depth: 1 + (seed % deepest) }),
        containers: 10,
      });
      expect((await faultsOf(each, options)).join("\n\n")).toBe("");
    });
  });
}
