import { fail } from "../../base/diagnostics/diagnostic.js";
import { at, remember } from "../../base/support/collections.js";
import { toDecimal, toFraction } from "../../base/support/decimal.js";
import { isConstantValue } from "../analysis/arguments.js";
import { apply, constant, type Field, type Formula, field, input, known, orElse, when } from "../ir/formula.js";
import { type Canonical, digest, storedHash } from "../ir/hash.js";
import type { Figure, Pool } from "../ir/summary.js";
import { identify, NO_OPTIONS, type Term } from "../ir/term.js";
import { ignoringBounds, reshape } from "../ir/track.js";
import { hasType, TYPE } from "../ir/value-type.js";
import { BUILTINS, type Library } from "../library/library.js";
import { incrementsOf, inUnit, shareOf } from "../library/reducers.js";
import { readAsKey } from "../library/sources.js";
import { AT_START, instancesOf, isPointSignal, isSignal, samplesOf, trueDuring } from "../library/views.js";

/** Turns the measures of one summary into formulas of figures, and collects the pools that those are merged from. */
export class Pooling {
  readonly pools = new Map<bigint, Pool>();
  readonly figures = new Map<Field, Figure>();
  private readonly terms = new Map<string, Term>();
  private readonly time: Pool;

  /** `isCovered` is true in the time that the summary covers. */
  constructor(
    private readonly library: Library,
    private readonly isCovered: Formula,
  ) {
    this.time = this.pool("time", constant(1));
  }

  /** The measure, with each of its outermost reducers pooled over a group. */
  pooled(term: Term): Term {
    if (isConstantValue(term)) return term;
    return remember(this.terms, term.key, () => {
      const builtin = BUILTINS.get(term.operator);
      const isOfSingles = term.args.every((arg) => arg.type.shape === "single" || isConstantValue(arg));
      if (!builtin || term.sealed || !(builtin.isReducer || isOfSingles)) {
        const message = "A measure of a summary is one number for each group, but this has a value for each container.";
        return fail("wrongType", message, undefined, "Put that value into a reducer, such as `sum(…)` or `mean(…)`.");
      }
      if (builtin.isReducer)
        return { ...identify("pooled", [term], NO_OPTIONS), type: TYPE.number, formula: this.reduced(term) };
      return this.library.apply(
        builtin,
        term.args.map((arg) => this.pooled(arg)),
        term.options,
      );
    });
  }

  private reduced(call: Term): Formula {
    const { operator } = call;
    const { ticksPerSecond } = this.library;
    if (operator === "duration") {
      const ticks = this.figure(this.timeOf(call.options.get("c")), "ticks");
      return inUnit(orElse(ticks, 0), call, ticksPerSecond);
    }
    const x = at(call.args, 0);
    switch (operator) {
      case "min":
      case "max":
      case "mean":
        return this.figure(this.values(x), operator);
      case "std":
        return this.figure(this.pool(["deviation", x.hash], x.formula, x, "deviation"), "std");
      case "percentile":
      case "median":
        return this.percentile(call);
      case "integral": {
        const area = this.figure(this.values(x), "area");
        return isPointSignal(x) ? area : apply("divide", area, ticksPerSecond);
      }
      case "sum":
        return this.figure(this.occurrences(x), "area");
      case "count":
        return orElse(this.figure(this.occurrences(x), "ticks"), 0);
      case "increase": {
        const changes = this.figure(this.pool(["changes", x.hash], incrementsOf(x)), "area");
        return orElse(changes, when(known(this.figure(this.values(x), "ticks")), 0));
      }
      default: {
        const example = hasType(call, TYPE.boolean) ? `count(${operator}(…))` : `mean(${operator}(…))`;
        const message = `\`${operator}\` describes one stretch of time, so it cannot be pooled over a group.`;
        return fail("wrongType", message, undefined, `Take it for each container, as in \`${example}\`.`);
      }
    }
  }

  private timeOf(c: Term | undefined): Pool {
    if (!c) return this.time;
    return isSignal(c) ? this.values(c) : this.pool(["true", c.hash], when(trueDuring(c), 1));
  }

  private values(x: Term): Pool {
    return this.pool(["values", x.hash], x.formula, x);
  }

  /** An instant for each sample, point, instance or container of x. */
  private occurrences(x: Term): Pool {
    const name = ["occurrences", x.hash];
    if (hasType(x, TYPE.number, TYPE.pointSignal)) return this.values(x);
    if (isSignal(x)) return this.pool(name, input(reshape(samplesOf(x), AT_START)));
    if (x.operator === "as condition") return this.pool(name, when(at(x.args, 0).formula, 1), at(x.args, 0));
    if (x.type.shape === "signal" || x.type.shape === "intervals")
      return this.pool(name, input(reshape(input(instancesOf(x)), AT_START)));
    return this.pool(name, when(known(readAsKey(x)), 1), x);
  }

  private percentile({ operator, args, options }: Term): Formula {
    const [x, share] = [at(args, 0), operator === "median" ? 50 : shareOf(at(args, 1))];
    const resolution = options.get("resolution")?.constant;
    if (typeof resolution !== "number") {
      const message = "In a summary, a percentile needs a `resolution`, so that recordings can be merged.";
      return fail(
        "wrongArguments",
        message,
        undefined,
        "Add `resolution: 1`, or another step to which values are rounded down.",
      );
    }
    if (!(resolution >= 1e-15 && resolution <= 1e15)) fail("invalidValue", "A resolution lies between 1e-15 and 1e15.");
    const pool = this.pool(["levels", x.hash, resolution], roundedDown(x.formula, resolution), x, "levels");
    return this.figure(pool, "percentile", share);
  }

  /** `name` enters the stored hash. `source` is the term whose shape the value has, if it may be a per-container one. */
  private pool(name: Canonical, value: Formula, source?: Term, keeps: Pool["keeps"] = "totals"): Pool {
    const hash = storedHash(name);
    const isPerContainer = source?.type.shape === "single";
    return remember(this.pools, hash, () => ({
      hash,
      value: isPerContainer ? value : when(this.isCovered, ignoringBounds(value)),
      isPerContainer,
      keeps,
    }));
  }

  private figure(pool: Pool, statistic: Figure["statistic"], share?: number): Formula {
    const name: Field = `figure_${digest(String(pool.hash), statistic, share ?? null).slice(0, 12)}`;
    this.figures.set(name, { field: name, pool, statistic, share });
    return field(name);
  }
}

/** Each multiple is the double nearest to its decimal, as in a range. Dividing by 0.1 would round 0.3 down to 0.2. */
function roundedDown(x: Formula, resolution: number): Formula {
  const [numerator = 1, denominator = 1] = toFraction(toDecimal(resolution)).map(Number);
  if (numerator === 1 && denominator === 1) return apply("floor", x);
  const multiple = (count: Formula): Formula => apply("divide", apply("multiply", count, numerator), denominator);
  const nearest = apply("round", apply("divide", x, resolution));
  const rounded = apply(
    "choose",
    apply(">=", x, multiple(nearest)),
    multiple(nearest),
    multiple(apply("subtract", nearest, 1)),
  );
  // A value so large that this overflows is a multiple already.
  return apply("choose", apply(">", apply("abs", x), resolution * 2 ** 53), x, rounded);
}
