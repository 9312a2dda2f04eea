import { randomBytes } from "node:crypto";
import { resolveSettings, type Settings } from "../../base/config/settings.js";
import { type Diagnostic, diagnostic, hasErrors, MdaError } from "../../base/diagnostics/diagnostic.js";
import { type Position, textOf } from "../../base/diagnostics/source.js";
import { planReport } from "../../compiler/plan/plan-report.js";
import { Session } from "../../engines/session.js";
import { sourcesOf } from "../../language/definitions/kinds.js";
import { analysisInput, type ProjectOptions } from "../../language/project.js";
import { type Case, readCases } from "../../language/test-blocks/cases.js";
import { agree, show } from "../../language/test-blocks/compare.js";
import { Execution } from "../run/execute.js";
import { diagnose } from "../run/failures.js";
import { withSession } from "../with-session.js";
import { actualResult } from "./actual-results.js";
import { silverOf } from "./given-silver.js";

export interface TestResult {
  readonly title: string;
  readonly position: Position;
  readonly passed: boolean;
  readonly failures: readonly Diagnostic[];
  /** Present if a part of what the test expects is compared with nothing. */
  readonly warnings?: readonly Diagnostic[];
}

interface TestOptions extends ProjectOptions {
  /** Use the config's engine. */
  readonly onEngine?: boolean;
}

/** Runs a file's `test` blocks through the compiled SQL: in memory, unless `remote` or `onEngine` is given. */
export async function test(file: string, options: TestOptions = {}): Promise<TestResult[]> {
  const input = await analysisInput(file, options);
  const settings = testSettings(input.settings, options);
  const { cases, diagnostics } = readCases({ ...input, settings });
  if (hasErrors(diagnostics)) throw new MdaError(diagnostics);
  if (cases.length === 0) return [];
  return withSession(settings, {}, async ({ engine }) => {
    const results: TestResult[] = [];
    for (const each of cases) {
      const failures = await runCase(new Session(engine, "test"), settings, each);
      const { title, position, expectations } = each;
      const warnings = expectations.flatMap((expectation) => expectation.warnings);
      results.push({
        title,
        position,
        passed: failures.length === 0,
        failures,
        ...(warnings.length > 0 && { warnings }),
      });
    }
    return results;
  });
}

/** Of the project's settings only the params and the resolution of time matter to a test. */
function testSettings(
  { name, folder, params, sink, source, engine }: Settings,
  { remote, onEngine }: TestOptions,
): Settings {
  const config = { params, query_engine: { time_unit: source.timeUnit === "ns" ? "ns" : "us" } } as const;
  return { ...resolveSettings({ config, folder }, false, name, { remote }), sink, ...(onEngine && { engine }) };
}

async function runCase(
  session: Session,
  settings: Settings,
  { givens, expectations, report }: Case,
): Promise<Diagnostic[]> {
  const metrics = report.definitions
    .flatMap(sourcesOf)
    .flatMap((track) =>
      track.kind === "attribute" && track.attribute.source === "metric" ? [track.attribute.name] : [],
    );
  const {
    runId,
    engine: { dialect },
  } = session;
  const plan = planReport(
    { report, settings, warnings: [] },
    { silver: silverOf(givens, metrics), sides: [] },
    { kind: "run", dialect, runId, mode: { kind: "full" }, dryRunId: randomBytes(4).toString("hex") },
  );
  const execution = new Execution(session, plan);
  const { lowering } = execution.plan;
  const failures: Diagnostic[] = [];
  await execution.run(async () => {
    for (const expectation of execution.allSucceeded() ? expectations : []) {
      const { clause, expected } = expectation;
      const found = await actualResult(session, lowering, expectation);
      if (agree(expected, found)) continue;
      const message = `${textOf(clause.subject.span)} is not as expected.\n  expected: ${show(expected)}\n    actual: ${show(found)}`;
      failures.push(diagnostic("testFailed", message, clause.subject.span));
    }
  });
  const errors = [...execution.outcomes.values()].flatMap(({ error }) =>
    error ? diagnose(error, session.engine.address) : [],
  );
  return [...failures, ...errors];
}
