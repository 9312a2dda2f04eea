// What some tests need besides Node. A run skips them if it is missing, unless a variable forbids that.
import { spawnSync } from "node:child_process";
import { inject } from "vitest";
import { noteMissing } from "./skipped.js";

/**
 * Gives `isThere` back, so that the caller can skip its tests. If it is false, the run names `need` when it ends, or
 * fails here if the variable `requiredBy` is 1.
 */
export function available(need: string, isThere: boolean, requiredBy = "MDA_REQUIRE_TOOLS") {
  if (isThere) return true;
  if (process.env[requiredBy] === "1") throw new Error(`${requiredBy}=1 forbids skipping the tests that need ${need}.`);
  noteMissing(inject("scratch"), need);
  return false;
}

export const succeeds = (program: string, ...args: string[]) =>
  spawnSync(program, args, { stdio: "ignore" }).status === 0;

export const programAvailable = (program: string, versionFlag = "--version") =>
  available(`the program ${program}`, succeeds(program, versionFlag));
