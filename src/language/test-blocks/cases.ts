import { type Diagnostic, fail, hasErrors } from "../../base/diagnostics/diagnostic.js";
import { type Position, positionOf } from "../../base/diagnostics/source.js";
import { at, uniqueBy } from "../../base/support/collections.js";
import { Analysis, type AnalysisInput } from "../analysis/analyse.js";
import type { Placed } from "../analysis/scope.js";
import type { Report } from "../ir/report.js";
import { type Expectation, expectationOf } from "./expectations.js";
import { type Given, readGivens, refuseTwoUnits, replacing } from "./given.js";

export interface Case {
  readonly title: string;
  readonly position: Position;
  readonly givens: readonly Given[];
  readonly expectations: readonly Expectation[];
  readonly report: Report;
}

function readExpectations(analysis: Analysis, { declaration, scope }: Placed<"test">): Expectation[] {
  const clauses = declaration.clauses.filter(({ kind }) => kind === "expect");
  if (clauses.length === 0) fail("invalidValue", "This test expects nothing.", declaration.title.span);
  return clauses.map((clause, position) => expectationOf(analysis, clause, scope, position));
}

/**
 * Adds the tests' mistakes and warnings to the analysis. A given signal keeps its type, so the file need not be read
 * anew.
 */
export function checkTests(analysis: Analysis): void {
  if (hasErrors(analysis.diagnostics)) return;
  for (const placed of analysis.tests) {
    analysis.problems.attempt(placed.declaration.title.span, () => {
      readGivens(analysis, placed);
      analysis.problems.add(...readExpectations(analysis, placed).flatMap(({ warnings }) => warnings));
      analysis.context.evaluator.text(placed.declaration.title, placed.scope);
    });
  }
}

/** Reads the tests of a file. The file is analysed anew for each, with its `given` signals in place. */
export function readCases(input: AnalysisInput): { cases: Case[]; diagnostics: Diagnostic[] } {
  const plain = new Analysis(input);
  if (hasErrors(plain.diagnostics)) return { cases: [], diagnostics: plain.diagnostics };
  const readCase = (placed: Placed<"test">, index: number): Case => {
    const givens = readGivens(plain, placed);
    const analysis = new Analysis(input, replacing(givens));
    const { declaration, scope } = at(analysis.tests, index);
    const expectations = readExpectations(analysis, { declaration, scope });
    refuseTwoUnits(analysis, declaration.title.span);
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
