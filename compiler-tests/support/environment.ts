import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, inject } from "vitest";
import { available } from "./needs.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const onSpark = inject("engine") === "spark";
/** The Spark server's address; undefined on DuckDB. */
export const remote = inject("remote");

const hasEngine = !onSpark || available(`Spark (${inject("whyNoSpark")})`, remote !== undefined);

/** For suites that run on the engine under test. They are skipped if that is Spark and it could not be started. */
export const describeOnEngine = describe.skipIf(!hasEngine);
/** For suites that are too slow for Spark, or say nothing about it. */
export const describeOnDuckDb = (title, suite) => onSpark || describe(title, suite);

/** Real recordings and published figures, which are not part of the repository. */
export const SHARED = process.env.MDA_SHARED ?? join(ROOT, "..", "shared");

export function describeWithShared(title, suite) {
  // A folder that happens to be called "shared" may lie beside anyone's clone.
  const isThere = existsSync(join(SHARED, "data", "kit-obd2"));
  const canRun = available(`the real recordings and published figures in ${SHARED}`, isThere, "MDA_REQUIRE_SHARED");
  return canRun ? describeOnEngine(title, suite) : describe.skip(title, suite);
}

/** A new folder with these files. All are removed when the run ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(inject("scratch"), "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}
