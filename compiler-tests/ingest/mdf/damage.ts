import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readDamagedCopies, readWithoutStoring } from "../../support/mutation.js";
import { busLog, DBC } from "./builders.js";
import { FILES, fileWith } from "./support.js";

const FRAMES = Array.from({ length: 12 }, (_, index) => [index * 1000, 0x100, [index, 0]]);

/** Declares a test of `runs` damaged copies for each of some files. */
export function itSurvivesDamage(runs) {
  const names = ["3.30.mdf", "4.10-lists.mf4", "4.11-transposed.mf4", "4.20-columns.mf4"];
  const files = [...names.map((name) => [name, readFileSync(join(FILES, name))]), ["bus.mf4", busLog(FRAMES)]];
  it.each(files)("gives a result or a diagnostic for each damaged copy of %s", async (name, content) => {
    const dbc = [fileWith(DBC, "bus.dbc")];
    const outcomes = await readDamagedCopies(content, {
      name,
      runs,
      read: (path) => readWithoutStoring(path, { dbc }),
    });
    expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(runs / 20);
  });
}
