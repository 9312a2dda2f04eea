export type { Config } from "./base/config/schema.js";
export { type Diagnostic, MdaError } from "./base/diagnostics/diagnostic.js";
export { renderDiagnostic } from "./base/diagnostics/render.js";
export { type Compiled, type CompileOptions, compile, explain, type Manifest } from "./compiler/compile.js";
export { check } from "./editor/check.js";
export { type IngestedFile, type IngestResult, ingest } from "./ingest/ingest.js";
export type { IngestOptions } from "./ingest/options.js";
export { convert } from "./language/convert/convert.js";
export type { ProjectOptions } from "./language/project.js";
export type { RunReport, RunStatus, StepReport, UnitReport, Validation } from "./run-report/model.js";
export { renderHtml, renderJson, renderText } from "./run-report/render.js";
export { listRuns, type RunHistory, readRun } from "./run-report/store.js";
export {
  type BundleOptions,
  bundle,
  type Deployed,
  type DeployOptions,
  deploy,
  type FetchRunOptions,
  fetchRun,
  type SubmitOptions,
  submit,
} from "./runtime/jobs/index.js";
export { plan, type RunPreview } from "./runtime/run/preview.js";
export { type RunOptions, run } from "./runtime/run/run.js";
export { unlock } from "./runtime/run/unlock.js";
export { type TestResult, test } from "./runtime/test-blocks/run-tests.js";
