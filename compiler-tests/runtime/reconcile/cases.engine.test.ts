import { readFileSync } from "node:fs";
import { beforeAll, it } from "vitest";
import { describeOnEngine } from "../../support/environment.js";
import { block, expectVerdict, Sides, tableOf } from "./support.js";

const CASES = JSON.parse(readFileSync(new URL("cases.json", import.meta.url), "utf8"));

describeOnEngine("inputs that give other tools a wrong verdict", () => {
  let results;
  beforeAll(async () => {
    const tables = CASES.flatMap(({ id, source, target }) => [
      [`${id}_s`, tableOf(source.columns, source.rows)],
      [`${id}_t`, tableOf(target.columns, target.rows)],
    ]);
    const sides = await new Sides().write(Object.fromEntries(tables));
    results = await sides.reconcile(CASES.map(({ id, properties }) => block(id, properties)).join(""), {
      dryRun: true,
    });
  });

  it.each(CASES)("$id", ({ id, expected }) => {
    expectVerdict(results[id], expected);
  });
});
