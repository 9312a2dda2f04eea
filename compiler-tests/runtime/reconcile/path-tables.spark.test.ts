import { join } from "node:path";
import { expect, it } from "vitest";
import { remote } from "../../support/environment.js";
import { Sides } from "./support.js";

it.skipIf(!remote)("compares a table that is named by its path, and has a text column", async () => {
  const sides = await new Sides().write({
    source: "SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t(id, v)",
    target: "SELECT * FROM (VALUES (1, 'a'), (2, 'c')) t(id, v)",
  });
  const side = (name) => `${name}: table("parquet.\`${join(sides.folder, name)}.parquet\`")`;
  const { r } = await sides.reconcile(`reconcile r { ${side("source")}, ${side("target")}, keys: [id] }`, {
    dryRun: true,
  });
  expect(r).toMatchObject({ passed: false, source_rows: 2, target_rows: 2, schema: { passed: true } });
  expect(r.columns).toEqual({ v: 1 });
});
