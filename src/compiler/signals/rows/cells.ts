import { indexes, largest, present } from "../../../base/support/collections.js";
import * as S from "../../../sql/build.js";
import type { Expr } from "../../../sql/tree.js";
import type { Probe, Probes } from "../optimizer/probes.js";
import { type Ruler, rulerOf } from "../optimizer/ruler.js";
import type { Family } from "./family.js";
import type { RowProgram } from "./row-program.js";
import { search } from "./search.js";

/** More breakpoints than these beside a ruler's marks are searched for, not compared with one by one. */
const MOST_COMPARED = 4;
/** Below every place. */
const NO_VALUE = -2 - MOST_COMPARED;

/** One probe of each job. */
export interface Slot {
  readonly value: Expr;
  /** Equal for the samples of one cell. Never NULL, which would keep a row out of Spark's fast hash map. */
  readonly keys: readonly Expr[];
}

/** Sorts the values `v1` of each job's channel into its cells. For `slack`, see `rulerOf`. */
export function cellsOf<Job extends { readonly probes: Probes }>(
  family: Family<Job>,
  program: RowProgram,
  slack: number,
): Slot[] {
  const probes = new Map(family.jobs.map((job) => [job, job.probes.all]));
  return indexes(largest([...probes.values()].map(({ length }) => length))).map((slot) => {
    const name = `probe_${slot + 1}`;
    const probeOf = (job: Job): Probe | undefined => probes.get(job)?.[slot];
    const formula = family.formula(
      name,
      program,
      (job) => probeOf(job)?.value,
      (job) => [job.probes.channel],
    );
    const value = program.bind(name, formula);
    const rulers = new Map(family.jobs.map((job) => [job, rulerOf(probeOf(job)?.breakpoints ?? [], slack)]));
    const place = placeOf(family, name, program, value, (job) => present(rulers.get(job)));
    const cell = program.bind("cell", S.call("coalesce", S.cast(place, "int"), NO_VALUE));
    const isExact = (job: Job): boolean => probeOf(job)?.exact ?? false;
    if (!family.jobs.some(isExact)) return { value, keys: [cell] };
    const exact = S.when(S.and(family.parameter(`${name}_exact`, isExact), S.isNotNull(value)), value, S.double(0));
    return { value, keys: [cell, program.bind("exact", exact)] };
  });
}

const sideOf = (value: Expr, point: Expr): Expr => S.call("sign", S.subtract(value, point));

/** A number that rises by one on reaching a breakpoint, and by one on leaving it. NULL without a value. */
function placeOf<Job>(
  family: Family<Job>,
  name: string,
  program: RowProgram,
  value: Expr,
  rulerFor: (job: Job) => Ruler,
): Expr {
  const constant = (part: string, numberOf: (ruler: Ruler) => number): Expr =>
    family.parameter(`${name}_${part}`, (job) => S.double(numberOf(rulerFor(job))));
  const rulers = family.jobs.map(rulerFor);
  const terms: Expr[] = [];
  if (rulers.some(({ last }) => last > 0)) {
    // Arithmetic only finds the nearest mark. A comparison decides, or values on edges such as 0.07 would be misplaced.
    const scale = constant("scale", ({ divisor, step }) => (step === 0 ? 0 : divisor / step));
    const shift = constant("shift", ({ origin, step }) => (step === 0 ? 0 : 0.5 - origin / step));
    const guess = S.call("greatest", S.add(S.multiply(value, scale), shift), S.double(0));
    const [origin, step, divisor, last] = (["origin", "step", "divisor", "last"] as const).map((part) =>
      constant(part, (ruler) => ruler[part]),
    ) as [Expr, Expr, Expr, Expr];
    const nearest = program.bind("mark", S.call("floor", S.call("least", guess, last)));
    const mark = program.bind("edge", S.divide(S.add(origin, S.multiply(nearest, step)), divisor));
    terms.push(S.multiply(2, nearest), sideOf(value, mark));
  } else {
    const only = constant("origin", ({ origin }) => origin);
    terms.push(sideOf(value, only));
  }

  const others = largest(rulers.map(({ rest }) => rest.length));
  if (others > MOST_COMPARED) {
    const { passed, onEdge } = search(family, `${name}_edges`, program, value, (job) => rulerFor(job).rest);
    terms.push(S.subtract(S.multiply(2, passed), onEdge));
  } else {
    for (const index of indexes(others)) {
      const point = constant(`edge_${index + 1}`, ({ rest }) => rest[index] ?? Number.POSITIVE_INFINITY);
      terms.push(sideOf(value, point));
    }
  }
  return terms.reduce((sum, term) => S.add(sum, term));
}
