import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/environment.js";
import { RELEASES, recordedLines, unpack } from "./fixtures.js";
import { hashesOf } from "./hashes.mjs";
import { surfaceOf } from "./surface.mjs";

const missingFrom = (current, recorded) => {
  const present = new Set(current);
  return recorded.filter((line) => !present.has(line));
};

describe.each(RELEASES)("the release %s", (release) => {
  it("offers nothing that has since gone", async () => {
    const recorded = recordedLines(release, "surface.txt");
    const current = await surfaceOf(ROOT, (name) => recorded.includes(`export ${name}`));
    expect(missingFrom(current, recorded)).toEqual([]);
    const kinds = new Set(recorded.map((line) => /^[\w-]+/.exec(line)[0]));
    expect([...kinds].join(" ")).toBe("built-in command config diagnostic export package run-report value");
  });

  it("gave every definition the hash that it has today", async () => {
    const current = await hashesOf(ROOT, unpack(release, "programs"));
    expect(missingFrom(current, recordedLines(release, "hashes.txt"))).toEqual([]);
  });

  it("gave a definition another hash than its edited form has", async () => {
    const folder = unpack(release, "programs");
    const path = join(folder, "every-builtin.mda");
    writeFileSync(path, readFileSync(path, "utf8").replace("lookup(y, [0, 16]", "lookup(y, [0, 17]"));
    expect(missingFrom(await hashesOf(ROOT, folder), recordedLines(release, "hashes.txt"))).toEqual([
      expect.stringContaining("(default) signal:uses_lookup "),
      expect.stringContaining("(raw) signal:uses_lookup "),
    ]);
  });

  it("has a recorded hash for each of its built-ins", () => {
    const source = readFileSync(join(unpack(release, "programs"), "every-builtin.mda"), "utf8");
    const names = recordedLines(release, "surface.txt").flatMap((line) => /^built-in (\w+)$/.exec(line)?.[1] ?? []);
    expect(names.length).toBeGreaterThan(70);
    expect(names.filter((name) => !source.includes(` uses_${name} `))).toEqual([]);
  });
});
