import { Analysis, type AnalysisInput } from "../analysis/analyse.js";
import type { Placed } from "../analysis/scope.js";
import { type Diagnostic, diagnostic, hasErrors, MdaError } from "../diagnostics/diagnostic.js";
import { type Position, positionOf } from "../diagnostics/source.js";
import type { Report } from "../ir/report.js";
import { at, uniqueBy } from "../support/collections.js";
import { type Expectation, expectationOf } from "./expectations.js";
import { type Given, readGivens, replacing } from "./given.js";

export interface Case {
  readonly title: string;
  readonly position: Position;
  readonly givens: readonly Given[];
  readonly expectations: readonly Expectation[];
  readonly report: Report;
}

/** Each test sees the file anew, with its given signals in place. */
export function readCases(input: AnalysisInput): { cases: Case[]; diagnostics: Diagnostic[] } {
  const plain = new Analysis(input);
  if (hasErrors(plain.diagnostics)) return { cases: [], diagnostics: plain.diagnostics };
  const readCase = (placed: Placed<"test">, index: number): Case => {
    const givens = readGivens(plain, placed);
    const analysis = new Analysis(input, replacing(givens));
    const { declaration, scope } = at(analysis.tests, index);
    const clauses = declaration.clauses.filter(({ kind }) => kind === "expect");
    if (clauses.length === 0)
      throw new MdaError([diagnostic("invalidValue", "This test expects nothing.", declaration.title.span)]);
    const expectations = clauses.map((clause, position) => expectationOf(analysis, clause, scope, position));
    const report = analysis.reportOf(
      uniqueBy(
        expectations.flatMap(({ definitions }) => definitions),
        ({ stepId }) => stepId,
      ),
    );
    return {
      title: analysis.context.evaluator.text(declaration.title, scope),
      position: positionOf(declaration.title.span),
      givens,
      expectations,
      report: {
        ...report,
        filters: [],
        channels: report.channels.map((use) => ({ ...use, optional: true, unit: undefined })),
      },
    };
  };
  const cases = plain.tests.flatMap(
    (placed, index) => plain.problems.attempt(placed.declaration.title.span, () => readCase(placed, index)) ?? [],
  );
  return { cases, diagnostics: plain.diagnostics };
}
