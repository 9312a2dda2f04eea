// vitest.config.ts goes by names alone, so a misnamed file would run on the wrong engine, or never.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "./environment.js";

const NAME_WITHOUT_SPARK = /^[\w-]+(\.slow|\.long)?\.test\.ts$/;
const NAME_FOR_BOTH_ENGINES = /^[\w-]+((\.slow)?(\.long-on-spark)?|\.long)\.engine\.test\.ts$/;
const NAME_FOR_SPARK = /^[\w-]+(\.long)?\.spark\.test\.ts$/;
const IMPORTS_SPARK = /^import \{[^}]*\b(remote|onSpark|describeOnEngine|describeOnDuckDb|startSpark)\b/m;
const UNCONDITIONAL_SUITE = /^(describe|it|test)(\.each)?\(/m;

function faultOf(name, text) {
  if (NAME_WITHOUT_SPARK.test(name))
    return IMPORTS_SPARK.test(text) ? "It uses Spark, so its name needs .engine or .spark." : undefined;
  if (NAME_FOR_BOTH_ENGINES.test(name) || NAME_FOR_SPARK.test(name))
    return UNCONDITIONAL_SUITE.test(text) ? "Use describeOnEngine, which skips if there is no Spark." : undefined;
  return "Its name is not SUBJECT[.LENGTH][.ENGINE].test.ts, as in docs/testing.md.";
}

it("every test file's name says which engine it needs and how long it takes", () => {
  const folder = join(ROOT, "compiler-tests");
  const files = readdirSync(folder, { recursive: true }).filter((path) => /\.(test|spec)\./.test(basename(path)));
  expect(files).toContain(join("support", "file-names.test.ts"));
  const faults = files.flatMap((path) => {
    const fault = faultOf(basename(path), readFileSync(join(folder, path), "utf8"));
    return fault ? [`${path}: ${fault}`] : [];
  });
  expect(faults).toEqual([]);
});

it.each([
  ["a.engine.slow.test.ts", ""],
  ["a.slow.spark.test.ts", ""],
  ["a.long-on-spark.test.ts", ""],
  ["a.sprak.test.ts", ""],
  ["a.spec.ts", ""],
  ["a.test.mjs", ""],
  ["a.long.test.ts", 'import { folderWith, remote } from "./environment.js";'],
  ["a.spark.test.ts", 'it("runs", () => {});'],
])("the file %s is refused", (name, text) => {
  expect(faultOf(name, text)).toBeDefined();
});
