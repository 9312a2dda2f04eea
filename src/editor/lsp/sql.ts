import { contains, type Span } from "../../base/diagnostics/source.js";
import { groupBy, unique } from "../../base/support/collections.js";
import type { PlanUnit } from "../../compiler/plan/plan.js";
import type { Step } from "../../language/ir/report.js";
import type { Declaration } from "../../language/syntax/tree.js";
import { allDeclarations } from "../../language/syntax/walk.js";
import { DIALECTS, type Target } from "../../sql/dialects.js";
import { comment, Printer } from "../../sql/printer.js";
import { touches } from "./places.js";
import { refuse } from "./refusal.js";
import { definitionsFor, stepsNamedAt, unitsOf } from "./steps.js";
import type { View } from "./view.js";

/** The step that is named at a place, or else declared around it. Of a loop's, the first. */
export function stepAt(view: View, offset: number): Step | undefined {
  const { analysis } = view;
  const occurrence = view.occurrenceAt(offset);
  const named = occurrence ? stepsNamedAt(analysis, occurrence.target.name.span) : [];
  const around = allDeclarations(analysis.root.declarations).findLast(({ span }) => touches(span, offset));
  const declared = around && "name" in around && around.name ? stepsNamedAt(analysis, around.name.span) : [];
  return named.find(({ name }) => name === occurrence?.text) ?? named[0] ?? declared[0];
}

/** The statements that compute a step, as if the report held nothing else. */
export async function sqlAt(
  view: View,
  offset: number,
  target: string | undefined,
): Promise<{ name: string; sql: string }> {
  const { analysis } = view;
  const wanted = target ?? analysis.input.settings.engine.type;
  if (!Object.hasOwn(DIALECTS, wanted)) refuse(`The target is one of ${Object.keys(DIALECTS).join(", ")}.`);
  const dialect = DIALECTS[wanted as Target];
  const step =
    stepAt(view, offset) ?? refuse("Put the cursor in a signal, event, aggregation or check that has no error.");
  if (step.stepId.startsWith("reconcile:")) refuse("A reconciliation's SQL depends on its tables: use `mda explain`.");
  const users = definitionsFor(analysis, step);
  const own = users.filter(({ stepId }) => stepId === step.stepId);
  const definitions = own.length > 0 ? own : users;
  if (definitions.length === 0) refuse(`Nothing that is stored uses \`${step.name}\`, so it has no SQL.`);
  if (
    mayHoldSecret(
      view,
      definitions.map(({ span }) => span),
    )
  )
    refuse(
      `The SQL of \`${step.name}\` may hold a sensitive param, so it is not shown here. \`mda compile\` prints it.`,
    );

  const { formatSql } = await import("../../sql/format.js");
  const printer = new Printer(dialect);
  const units = computing(unitsOf(analysis, definitions, dialect));
  const statements = units.flatMap(({ id, statements: all }) =>
    all.map(({ purpose, sql }) =>
      [comment(`Unit ${id}: ${purpose}`), ...printer.statement(sql).map((text) => `${formatSql(text, dialect)};`)].join(
        "\n",
      ),
    ),
  );
  const heading = [
    `How ${dialect.target} computes ${step.stepId}${own.length > 0 ? "" : ", in the definitions that use it"}.`,
    "In a run, these statements also serve other steps. mda compile prints a script that can be run.",
  ];
  return { name: step.name, sql: `${[heading.map(comment).join("\n"), ...statements].join("\n\n")}\n` };
}

/** Leaves out the bookkeeping. Rows that are not staged are computed by the first statement of their commit. */
function computing(units: readonly PlanUnit[]): PlanUnit[] {
  const stages = units.filter(({ phase, role }) => phase === "stage" && role !== "inspection");
  const unstaged = stages.flatMap(({ entity, statements }) => (entity && statements.length === 0 ? entity : []));
  const commits = units.filter(({ phase, entity }) => phase === "commit" && entity && unstaged.includes(entity));
  return [...stages, ...commits.map((unit) => ({ ...unit, statements: unit.statements.slice(0, 1) }))];
}

/** Whether the declarations with these names, the loops around them or a filter name a sensitive param, at any remove. */
function mayHoldSecret(view: View, names: readonly Span[]): boolean {
  const { sensitive, modules, root } = view.analysis;
  if (sensitive.size === 0) return false;
  const occurrences = [...modules.values()].flatMap((module) => view.names(module).occurrences);
  const byOwner = groupBy(occurrences, ({ owner }) => owner);
  const reached = new Set<Declaration>([
    ...unique(occurrences.filter(({ span }) => names.some((name) => contains(name, span))).map(({ owner }) => owner)),
    ...allDeclarations(root.declarations).filter(({ kind }) => kind === "containers"),
  ]);
  for (const declaration of reached)
    for (const { target } of byOwner.get(declaration) ?? []) reached.add(target.declaration);
  return [...sensitive].some(({ declaration }) => reached.has(declaration));
}
