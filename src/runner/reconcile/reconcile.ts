import { mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Project } from "../../compiler/project.js";
import { type Diagnostic, diagnostic, MdaError } from "../../diagnostics/diagnostic.js";
import { EngineError, type Row } from "../../engines/engine.js";
import type { Session } from "../../engines/session.js";
import { describeSide, type Reconciliation, SIDES } from "../../ir/reconciliation.js";
import type { Report } from "../../ir/report.js";
import type { Unit } from "../../lowering/plan.js";
import { Comparison } from "../../lowering/reconcile/comparison.js";
import { FINDINGS } from "../../lowering/reconcile/findings.js";
import { namesTableOf } from "../../lowering/reconcile/identity.js";
import { Place } from "../../lowering/reconcile/place.js";
import type { Outcome, ResultTable } from "../../lowering/reconcile/results.js";
import { declaredText } from "../../lowering/reconcile/shape.js";
import {
  comparisonUnit,
  finaliseUnit,
  guardUnit,
  RECORDED_TOGETHER,
  recordUnit,
} from "../../lowering/reconcile/units.js";
import * as S from "../../sql/build.js";
import { Printer } from "../../sql/printer.js";
import { messageOf } from "../../support/text.js";
import { briefly } from "../failures.js";
import type { UnitHooks, UnitRunner } from "../unit-runner.js";
import { exportResults } from "./export.js";
import { Probe } from "./probe.js";
import { redacting } from "./redaction.js";
import type { Reconciled, ReconciliationResult } from "./result.js";
import { judge } from "./verdict.js";

export interface ReconcileRun {
  readonly session: Session;
  readonly runner: UnitRunner;
  readonly project: Project;
  readonly out: string;
  readonly dryRun: boolean;
  /** The file has signals whose results this run has not stored. */
  readonly isGoldStale: boolean;
  readonly exportTo: string | undefined;
}

export function startReconciled({ reconciliations }: Report): Reconciled {
  const results = reconciliations.map((step) => ({ step, errors: [], findings: [], observations: [] }));
  return { results, units: [], tables: [] };
}

/** Each reconciliation is planned just before it runs, so that an error in one stops no other. */
export async function reconcile(run: ReconcileRun, reconciled: Reconciled): Promise<void> {
  await new Reconciling(run, reconciled).all();
}

class Reconciling {
  private readonly session: Session;
  private readonly place: Place;
  private readonly started: Comparison[] = [];
  private readonly finished = new Set<Comparison>();
  private readonly written = new Set<ResultTable>();
  private staging: string | undefined;

  constructor(
    private readonly run: ReconcileRun,
    private readonly reconciled: Reconciled,
  ) {
    const { report, settings } = run.project;
    this.session = redacting(run.session, settings, report.secrets);
    this.place = new Place(settings, run.session.engine.dialect, { runId: run.session.runId, secrets: report.secrets });
  }

  async all(): Promise<void> {
    const { runner, dryRun, exportTo } = this.run;
    const { results } = this.reconciled;
    try {
      if (!(await this.perform(guardUnit(this.place, false)))) return;
      let outcomes: Outcome[] = [];
      for (const [index, result] of results.entries()) {
        if (runner.engineIsLost) return;
        this.session.signal?.throwIfAborted();
        outcomes.push(await this.compare(result, index));
        if (dryRun || (outcomes.length < RECORDED_TOGETHER && index < results.length - 1)) continue;
        await this.record(outcomes, Math.floor(index / RECORDED_TOGETHER) + 1);
        outcomes = [];
      }
      if (exportTo !== undefined && !runner.engineIsLost)
        await exportResults(this.session, this.place, this.run.project.report.reconciliations, this.written, exportTo);
    } finally {
      if (this.staging) rmSync(this.staging, { recursive: true, force: true });
      const unfinished = this.started.filter((each) => !this.finished.has(each));
      if (this.started.length > 0) await this.perform(finaliseUnit(this.started, unfinished, []));
    }
  }

  private async perform(unit: Unit, hooks?: UnitHooks): Promise<boolean> {
    this.reconciled.units.push(unit);
    await this.run.runner.run([unit], this.session, hooks);
    return this.run.runner.hasSucceeded(unit.id);
  }

  private async compare(result: ReconciliationResult, index: number): Promise<Outcome> {
    const { step } = result;
    const startedAt = new Date();
    const comparison = await this.plan(result);
    if (!comparison) return { step, startedAt, error: result.errors.map(({ message }) => message).join(" ") };

    let findings: Row[] = [];
    const afterStatements = async (session: Session): Promise<void> => {
      const figures = Object.keys(FINDINGS).filter((name) => name !== "sample_rows");
      findings = await session.rows(S.select(figures, { from: comparison.findings, where: S.isNull("sample_rows") }));
    };
    const unit = comparisonUnit(comparison, index);
    this.started.push(comparison);
    if (!(await this.perform(unit, { afterStatements }))) {
      return {
        step,
        startedAt,
        error: briefly(messageOf(this.run.runner.outcomes.get(unit.id)?.error ?? "It was stopped.")),
      };
    }
    this.finished.add(comparison);
    const verdict = judge(comparison, findings);
    result.validation = verdict.validation;
    result.findings = [...result.findings, ...verdict.findings];
    return { step, startedAt, comparison };
  }

  private async plan(result: ReconciliationResult): Promise<Comparison | undefined> {
    const { step } = result;
    const staging = (): string => {
      this.staging ??= mkdtempSync(join(resolve(this.run.out), "csv-"));
      return this.staging;
    };
    try {
      const probe = new Probe(this.session, step, this.place, staging);
      // A title that was taken for a header would explain an unknown column.
      result.findings = probe.warnings;
      const shapes = await this.run.runner.probe(this.session, () => probe.shapes());
      result.observations = SIDES.map((side) => ({
        table: describeSide(step.sides[side]),
        columns: Object.fromEntries(shapes[side].columns.map((column) => [column.name, declaredText(column)])),
      }));
      const comparison = new Comparison(step, this.place, shapes);
      // What cannot be printed is this reconciliation's error, and should come before its rows are read.
      const printer = new Printer(this.place.dialect, this.session.runId);
      for (const { sql } of comparison.statements) printer.statement(sql);
      result.findings = [...probe.warnings, ...comparison.warnings, ...this.staleGold(step)];
      return comparison;
    } catch (error) {
      result.errors = this.errorsOf(error, step);
      return undefined;
    }
  }

  private staleGold(step: Reconciliation): Diagnostic[] {
    if (!this.run.isGoldStale || !namesTableOf(this.run.project.settings.sink.prefix, step)) return [];
    const message = `\`${step.name}\` reads gold that is not up to date, since this run has not stored all its results.`;
    return [diagnostic("staleGold", message, step.span)];
  }

  private errorsOf(error: unknown, { name, span }: Reconciliation): ReconciliationResult["errors"] {
    if (error instanceof MdaError) {
      const place = diagnostic("unreadableSide", "", span);
      return error.diagnostics.map((each) =>
        each.position ? each : { ...each, position: place.position, excerpt: place.excerpt },
      );
    }
    if (!(error instanceof EngineError) || error.kind === "lost" || this.session.signal?.aborted) throw error;
    return [diagnostic("unreadableSide", `\`${name}\` cannot be planned: ${briefly(error.message)}`, span)];
  }

  private async record(outcomes: readonly Outcome[], batch: number): Promise<void> {
    const compared = this.reconciled.units
      .filter(
        ({ strategy, stepIds }) =>
          strategy === "comparison" &&
          outcomes.some(({ step, comparison }) => comparison && stepIds.includes(step.stepId)),
      )
      .map(({ id }) => id);
    const { unit, tables } = recordUnit(outcomes, this.place, batch, compared);
    this.reconciled.tables.push(
      ...tables.map((name) => ({ unitId: unit.id, name: this.place.results(name).name.join(".") })),
    );
    if (await this.perform(unit)) for (const name of tables) this.written.add(name);
  }
}
