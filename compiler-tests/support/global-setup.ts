import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { trustLoopback } from "../engines/databricks/certificate.js";
import { skippedNotice } from "./skipped.js";

export default async function setup(project) {
  const scratch = mkdtempSync(join(tmpdir(), "mda-tests-"));
  project.provide("scratch", scratch);
  project.provide("tls", await trustLoopback(scratch));
  return () => {
    const notice = skippedNotice(scratch);
    if (notice) console.warn(`${notice}\n`);
    rmSync(scratch, { recursive: true, force: true });
  };
}
