import { defineConfig } from "vitest/config";

// A file's name alone decides where and when it runs: SUBJECT[.LENGTH][.ENGINE].test.ts. See docs/testing.md.
const ALL = "compiler-tests/**/*.test.ts";
const BOTH_ENGINES = "compiler-tests/**/*.engine.test.ts";
const SPARK_ALONE = "compiler-tests/**/*.spark.test.ts";
const SLOW = "compiler-tests/**/*.slow.*test.ts";
const LONG = "compiler-tests/**/*.long.*test.ts";
const LONG_ON_SPARK = "compiler-tests/**/*.{long.spark,long.engine,long-on-spark.engine}.test.ts";

const MINUTE = 60_000;
const withoutSpark = { provide: { engine: "duckdb" } };
// Vitest runs a project's setup only if one of its files is chosen, so no other choice starts Spark.
const withSpark = { provide: { engine: "spark" }, globalSetup: "compiler-tests/support/spark/global-setup.ts" };

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: "compiler-tests/support/global-setup.ts",
    projects: [
      {
        test: {
          name: "quick",
          include: [ALL],
          exclude: [SPARK_ALONE, SLOW, LONG],
          ...withoutSpark,
          isolate: false,
          testTimeout: 3 * MINUTE,
          hookTimeout: 3 * MINUTE,
        },
      },
      {
        test: {
          name: "slow",
          include: [SLOW],
          ...withoutSpark,
          sequence: { groupOrder: 1 },
          isolate: false,
          testTimeout: 20 * MINUTE,
          hookTimeout: 3 * MINUTE,
        },
      },
      {
        test: {
          name: "spark",
          include: [BOTH_ENGINES, SPARK_ALONE],
          exclude: [LONG_ON_SPARK],
          ...withSpark,
          sequence: { groupOrder: 1 },
          testTimeout: 15 * MINUTE,
          hookTimeout: 15 * MINUTE,
        },
      },
      {
        test: {
          name: "long-duckdb",
          include: [LONG],
          exclude: [SPARK_ALONE],
          ...withoutSpark,
          testTimeout: 120 * MINUTE,
        },
      },
      {
        test: {
          name: "long-spark",
          include: [LONG_ON_SPARK],
          ...withSpark,
          testTimeout: 120 * MINUTE,
          hookTimeout: 15 * MINUTE,
        },
      },
    ],
  },
});
