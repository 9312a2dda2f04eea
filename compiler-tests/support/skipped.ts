// The workers and the setup are separate processes, so they share this list through a file in the run's scratch folder.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const listIn = (scratch: string) => join(scratch, "skipped.txt");

export function noteMissing(scratch: string, need: string) {
  appendFileSync(listIn(scratch), `${need}\n`);
}

/** What a run says last, or undefined if it had all that its tests need. */
export function skippedNotice(scratch: string) {
  if (!existsSync(listIn(scratch))) return undefined;
  const needs = [...new Set(readFileSync(listIn(scratch), "utf8").trimEnd().split("\n"))].sort();
  return [
    "SKIPPED: the tests that need the following, which this machine lacks.",
    ...needs.map((need) => `  - ${need}`),
    "docs/testing.md says how to get each.",
  ].join("\n");
}
