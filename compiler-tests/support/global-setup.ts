import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { trustLoopback } from "../engines/databricks/certificate.js";

export default async function setup(project) {
  const scratch = mkdtempSync(join(tmpdir(), "mda-tests-"));
  project.provide("scratch", scratch);
  project.provide("tls", await trustLoopback(scratch));
  return () => rmSync(scratch, { recursive: true, force: true });
}
