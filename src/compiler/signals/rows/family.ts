import { at, groupBy, present, unique, uniqueBy } from "../../../base/support/collections.js";
import type { Formula } from "../../../language/ir/formula.js";
import type { Track } from "../../../language/ir/track.js";
import * as S from "../../../sql/build.js";
import type { Expr, Table } from "../../../sql/tree.js";
import { structureOf } from "../../../sql/walk.js";
import { type Application, literalOf, lowerFormula } from "./formulas.js";
import { listsKeyOf, type SharedLists, shapeOfList } from "./lists.js";
import type { Relations } from "./relations.js";
import type { RowProgram } from "./row-program.js";

/** The column that holds the input in a slot; slots count from 0. */
export const slotColumn = (slot: number, { holdsText }: Pick<Track, "holdsText">): string =>
  `${holdsText ? "t" : "v"}${slot + 1}`;

/**
 * Jobs that one chain of relations computes together. What differs between them (inputs, constants, bin edges)
 * stands in a small table that is joined to the rows, so neither scans nor `CASE` arms grow with their number.
 */
export class Family<Job> {
  readonly name: string;
  /** A row for each job: its number `job`, its `label`, and the columns asked for so far. */
  readonly table: Table;
  private readonly columns = new Map<string, Expr[]>();

  constructor(
    readonly relations: Relations,
    readonly jobs: readonly Job[],
    labelOf: (job: Job) => string,
  ) {
    const labels = unique(jobs.map(labelOf));
    this.name = labels.length <= 3 ? labels.join("_and_") : `${labels[0]}_and_${labels.length - 1}_more`;
    this.table = relations.add(`${this.name}_jobs`, () => {
      const row = (job: Job, index: number): Record<string, S.In> => ({
        job: index + 1,
        label: S.text(labelOf(job)),
        ...Object.fromEntries([...this.columns].map(([name, cells]) => [name, at(cells, index)])),
      });
      return S.selectAll(S.values(jobs.map(row)));
    });
  }

  /** Adds a relation named after the family. */
  add(stage: string, query: Parameters<Relations["add"]>[1]): Table {
    return this.relations.add(`${this.name}_${stage}`, query);
  }

  column(name: string, cellOf: (job: Job, index: number) => S.In): Expr {
    this.columns.set(
      name,
      this.jobs.map((job, index) => S.expr(cellOf(job, index))),
    );
    return S.column(name);
  }

  /** Like `column`, but a value that all jobs share is written in place. */
  parameter(name: string, cellOf: (job: Job) => S.In): Expr {
    const cells = this.jobs.map((job) => S.expr(cellOf(job)));
    return unique(cells.map(structureOf)).length === 1
      ? at(cells, 0)
      : this.column(name, (_, index) => at(cells, index));
  }

  /** Each job's formula, as one expression. Formulas that differ only in constants share their SQL. */
  formula(
    name: string,
    program: RowProgram,
    formulaOf: (job: Job) => Formula | undefined,
    inputsOf: (job: Job) => readonly Track[],
  ): Expr {
    const members = this.jobs.flatMap((job) => {
      const formula = formulaOf(job);
      return formula ? [{ job, formula, ...shapeOf(formula, inputsOf(job)) }] : [];
    });
    const shapes = [...groupBy(members, ({ shape }) => shape).values()];
    const isUniform = shapes.length === 1 && members.length === this.jobs.length;
    const shapeNumbers = new Map(shapes.flatMap((group, index) => group.map(({ job }) => [job, index + 1] as const)));
    const shapeColumn =
      isUniform || shapes.length === 0 ? undefined : this.column(`${name}_shape`, (job) => shapeNumbers.get(job) ?? 0);

    const branches = shapes.map((group, index): [Expr, Expr] => {
      const { job, formula, places, constants, listUsers } = at(group, 0);
      const byJob = new Map(group.map((member) => [member.job, member.constants]));
      const cells = constants.map((own, position) =>
        this.parameter(`${name}_${index + 1}_constant_${position + 1}`, (other) => byJob.get(other)?.[position] ?? own),
      );
      const applies = shapeColumn && S.eq(shapeColumn, index + 1);
      if (formula.kind === "constant") return [applies ?? S.NULL, at(cells, 0)];
      const inputs = inputsOf(job).map(({ key }) => key);
      const value = lowerFormula(formula, {
        program,
        applies,
        input: (track) => S.column(slotColumn(inputs.lastIndexOf(track.key), track)),
        constant: (parent, argument) => at(cells, present(places.get(`${parent.key} ${argument}`))),
        lists: (parent) => {
          const position = listUsers.findIndex(({ key }) => key === parent.key);
          const users = new Map(group.map((member) => [member.job, at(member.listUsers, position)]));
          return this.shareLists(`${name}_${index + 1}_list_${position + 1}`, users);
        },
      });
      return [applies ?? S.NULL, value];
    });
    return program.fenced(isUniform ? at(branches, 0)[1] : S.cases(branches));
  }

  /** Equal lists are written once, and each job is told which are its own. */
  private shareLists(name: string, byJob: ReadonlyMap<Job, Application>): SharedLists {
    const users = uniqueBy(byJob.values(), listsKeyOf);
    const numbers = new Map(users.map((user, index) => [listsKeyOf(user), index]));
    const index = this.parameter(name, (job) => {
      const user = byJob.get(job);
      return user ? present(numbers.get(listsKeyOf(user))) : 0;
    });
    return { users, index };
  }
}

/** A formula with its inputs by slot, and its constants and lists taken out. */
function shapeOf(
  root: Formula,
  inputs: readonly Track[],
): { shape: string; constants: Expr[]; places: Map<string, number>; listUsers: Application[] } {
  const listUsers: Application[] = [];
  const constants: Expr[] = [];
  const places = new Map<string, number>();
  const seen = new Map<string, number>();
  const keys = inputs.map(({ key }) => key);
  const visit = (formula: Formula, place: string): string => {
    if (formula.kind === "input") return slotColumn(keys.lastIndexOf(formula.track.key), formula.track);
    if (formula.kind === "field") return formula.field;
    if (formula.kind === "constant") {
      places.set(place, constants.push(literalOf(formula)) - 1);
      return `?${formula.type}`;
    }
    if (formula.kind === "list") return shapeOfList(formula);
    if (seen.has(formula.key)) return `#${seen.get(formula.key)}`;
    seen.set(formula.key, seen.size);
    if (formula.args.some(({ kind }) => kind === "list")) listUsers.push(formula);
    const args = formula.args.map((arg, index) => visit(arg, `${formula.key} ${index}`));
    return `${formula.name ?? ""}:${formula.operator}(${args})`;
  };
  return { shape: visit(root, ""), constants, places, listUsers };
}
