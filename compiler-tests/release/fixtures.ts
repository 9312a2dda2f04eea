import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { mda } from "../support/cli.js";
import { folderWith, ROOT } from "../support/environment.js";

const RECORDED = join(ROOT, "compiler-tests/release/recorded");

/** The versions that record.mjs has recorded. */
export const RELEASES = readdirSync(RECORDED);

export const recordedLines = (release, name) =>
  readFileSync(join(RECORDED, release, name), "utf8")
    .trimEnd()
    .split("\n");

/** A new folder with one of a release's fixtures. */
export function unpack(release, name) {
  const folder = folderWith();
  execFileSync("tar", ["-xzf", join(RECORDED, release, `${name}.tar.gz`), "--no-same-owner", "-C", folder]);
  return folder;
}

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** The run reports in a fixture, the oldest first. */
export function storedReports(folder) {
  const runs = join(folder, "mda-out/runs");
  const reports = readdirSync(runs).map((name) => readJson(runs, name));
  return reports.sort((a, b) => a.started_at.localeCompare(b.started_at));
}

/** Runs the built command in `cwd`, and gives what it prints. */
export async function outputOf(cwd, args, expectedStatus = 0) {
  const { status, stdout, stderr } = await mda(args, { cwd });
  expect(status, stderr).toBe(expectedStatus);
  return stdout;
}

export const jsonOf = async (cwd, args, expectedStatus) =>
  JSON.parse(await outputOf(cwd, [...args, "--format", "json"], expectedStatus));

/** Overwrites a Parquet file's data, but not its footer. Its columns can still be listed, but reading a row fails. */
export function makeUnreadable(path) {
  const bytes = readFileSync(path);
  const footerStart = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  writeFileSync(path, bytes.fill(0xff, "PAR1".length, footerStart));
}
