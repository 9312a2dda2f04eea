import { defineConfig } from "vitest/config";

const MINUTE = 60_000;
const SLOW = [
  "compiler-tests/**/*.slow.test.ts",
  "compiler-tests/{runtime/incremental/*,compiler/random-programs}.engine.test.ts",
];
/** A run takes Spark a minute or so, however small. These files make many, or large plans, so there they count as long. */
const LONG_ON_SPARK = [
  "compiler-tests/{compiler/{builtins,impulse-values,layouts,random-programs,script},runtime/incremental/*,ingest/*,runtime/reconcile/results}.engine.test.ts",
  "compiler-tests/{runtime/runs,run-report/engines}.spark.test.ts",
];
const LONG_ON_DUCKDB = ["compiler-tests/runtime/incremental/*.long.test.ts"];
const withSpark = { globalSetup: "compiler-tests/support/spark/global-setup.ts" };

// `*.engine.test.ts` runs on both engines, `*.spark.test.ts` on Spark alone, and the rest without Spark.
// `npm test` leaves out the long ones; `npm run test:quick` also `*.slow.test.ts` and Spark.
export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: "compiler-tests/support/global-setup.ts",
    projects: [
      {
        test: {
          name: "quick",
          include: ["compiler-tests/**/*.test.ts"],
          exclude: ["**/*.{spark,long}.test.ts", ...SLOW],
          provide: { engine: "duckdb" },
          isolate: false,
          testTimeout: 3 * MINUTE,
          hookTimeout: 3 * MINUTE,
        },
      },
      {
        test: {
          name: "slow",
          include: SLOW,
          provide: { engine: "duckdb" },
          sequence: { groupOrder: 1 },
          isolate: false,
          testTimeout: 20 * MINUTE,
          hookTimeout: 3 * MINUTE,
        },
      },
      {
        test: {
          name: "spark",
          include: ["compiler-tests/**/*.{engine,spark}.test.ts"],
          exclude: LONG_ON_SPARK,
          provide: { engine: "spark" },
          ...withSpark,
          sequence: { groupOrder: 1 },
          testTimeout: 15 * MINUTE,
          hookTimeout: 15 * MINUTE,
        },
      },
      {
        test: {
          name: "long",
          include: ["compiler-tests/**/*.long.test.ts", ...LONG_ON_SPARK],
          exclude: LONG_ON_DUCKDB,
          provide: { engine: "spark" },
          ...withSpark,
          testTimeout: 120 * MINUTE,
          hookTimeout: 15 * MINUTE,
        },
      },
      {
        test: {
          name: "long-duckdb",
          include: LONG_ON_DUCKDB,
          provide: { engine: "duckdb" },
          testTimeout: 120 * MINUTE,
        },
      },
    ],
  },
});
