import { DEFINITION_CODES } from "./codes/definitions.js";
import type { Entry } from "./codes/entry.js";
import { INGEST_CODES } from "./codes/ingest.js";
import { JOB_CODES } from "./codes/jobs.js";
import { LINT_CODES } from "./codes/lints.js";
import { RECONCILE_CODES } from "./codes/reconcile.js";
import { RUN_CODES } from "./codes/runs.js";
import { SOURCE_CODES } from "./codes/sources.js";
import { WORKSPACE_CODES } from "./codes/workspace.js";

export type { Severity } from "./codes/entry.js";

/** Codes are stable: never renumber or reuse one. The manual explains each. */
export const CATALOGUE = {
  ...DEFINITION_CODES,
  ...SOURCE_CODES,
  ...RUN_CODES,
  ...WORKSPACE_CODES,
  ...JOB_CODES,
  ...LINT_CODES,
  ...INGEST_CODES,
  ...RECONCILE_CODES,
} satisfies Record<string, Entry>;

export type DiagnosticKind = keyof typeof CATALOGUE;

export function kindOfCode(code: string): DiagnosticKind | undefined {
  return (Object.keys(CATALOGUE) as DiagnosticKind[]).find((kind) => CATALOGUE[kind].code === code);
}
