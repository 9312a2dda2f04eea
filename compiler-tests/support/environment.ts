import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, inject } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const onSpark = inject("engine") === "spark";
/** The Spark server's address; undefined on DuckDB. */
export const remote = inject("remote");

/** For suites that run on the project's engine: skipped if that is Spark and there is none. */
export const describeOnEngine = describe.skipIf(onSpark && !remote);
/** For suites that are too slow for Spark, or say nothing about it. */
export const describeOnDuckDb = (title, suite) => onSpark || describe(title, suite);

/** Real recordings and published figures, which are not part of the repository. */
export const SHARED = process.env.MDA_SHARED ?? join(ROOT, "..", "shared");

export function describeWithShared(title, suite) {
  if (existsSync(SHARED)) return describeOnEngine(title, suite);
  if (process.env.CI === "true") throw new Error(`"${title}" needs ${SHARED}, and CI may not skip it.`);
  console.warn(`SKIPPED: "${title}", because ${SHARED} is absent.`);
  return describe.skip(title, suite);
}

/** A new folder with these files. All are removed when the run ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(inject("scratch") ?? tmpdir(), "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}
