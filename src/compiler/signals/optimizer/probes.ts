import { at, remember } from "../../../base/support/collections.js";
import { asNumber, type Formula, input } from "../../../language/ir/formula.js";
import type { Track } from "../../../language/ir/track.js";

/** A number computed from a channel's value, by which its samples are told apart, or which is added up. */
export interface Probe {
  readonly value: Formula;
  /** Lists of edges or thresholds. Samples on the same side of each point are alike to every consumer. */
  readonly breakpoints: Set<readonly number[]>;
  /** Percentiles and deviations need each distinct value. */
  exact: boolean;
}

/**
 * The finest cells that the consumers of one channel can tell apart. All its bin edges and thresholds merge, so the
 * cost per sample does not grow with the number of definitions. The first probe is the channel's value.
 */
export class Probes {
  private readonly byFormula = new Map<string, Probe>();

  constructor(readonly channel: Track) {
    this.probe(input(channel));
  }

  get all(): Probe[] {
    return [...this.byFormula.values()];
  }

  /** Which probe adds up `formula`. */
  slotOf(formula: Formula): number {
    return this.all.indexOf(this.amountProbe(formula));
  }

  split(value: Formula, points: readonly number[]): void {
    this.probe(value).breakpoints.add(points);
  }

  /** A condition around a formula needs no probe of its own: it only splits cells. */
  addUp(formula: Formula): Probe {
    if (formula.kind === "apply" && formula.operator === "when") this.splitByTruth(at(formula.args, 0));
    return this.amountProbe(formula);
  }

  splitByTruth(condition: Formula): void {
    if (condition.kind !== "apply") return;
    const { operator, args } = condition;
    const constants = args.flatMap((arg) =>
      arg.kind === "constant" && arg.type === "number" ? [Number(arg.value)] : [],
    );
    const [variable] = args.filter(({ kind }) => kind !== "constant");
    const isThreshold = [">", ">=", "==", "!=", "in"].includes(operator) && constants.length === args.length - 1;
    if (["and", "or", "not"].includes(operator)) for (const arg of args) this.splitByTruth(arg);
    else if (isThreshold && variable && (operator !== "in" || variable === args[0])) this.split(variable, constants);
    else this.split(asNumber(condition), [0.5]);
  }

  private amountProbe(formula: Formula): Probe {
    const amount = amountOf(formula);
    return this.probe(amount.kind === "constant" ? input(this.channel) : amount);
  }

  private probe(value: Formula): Probe {
    return remember(this.byFormula, value.key, () => ({ value, breakpoints: new Set(), exact: false }));
  }
}

/** A formula without the condition around it. */
export function amountOf(weight: Formula): Formula {
  return weight.kind === "apply" && weight.operator === "when" ? at(weight.args, 1) : weight;
}
